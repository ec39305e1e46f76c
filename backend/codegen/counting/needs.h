#pragma once

#include <map>
#include <set>
#include <utility>
#include <vector>

#include "backend/codegen/counting/storage_classes.h"
#include "core/ir/walk.h"

namespace sf95c::codegen {

/// The values, allocations, files and clock readings that the statements kept so far depend on. It only
/// grows.
class Needs {
 public:
  Needs(const ir::Program& program, StorageClasses& classes);

  bool has(ir::VariableId variable) const { return values_.contains(classes_.of(variable)); }

  /// Whether a call of a run-time routine gives something that is needed. The calls of one I/O statement
  /// stand or fall together.
  bool has(const ir::Stmt& routine_call);

  /// All that the expression reads.
  void add(const ir::Expr& expr);

  /// All that the call reads, and the calls that must come with it.
  void add(const ir::Stmt& routine_call);

  /// The I/O statements that give something that is needed, or change what such a one finds.
  void add_input_output();

  /// Since it was last asked.
  bool has_grown() { return std::exchange(has_grown_, false); }

 private:
  enum class Outside { clock, connections, input };
  using Calls = std::vector<const ir::CallRoutine*>;

  void find_io_statements(const ir::Procedure& procedure);
  bool gives_a_value(const ir::CallRoutine& call);
  bool is_needed_outside(const ir::Stmt& begin) const;
  bool may_be_a_file(const ir::Expr& unit) const;

  template <class Item>
  void insert(std::set<Item>& set, Item item) {
    has_grown_ = set.insert(item).second || has_grown_;
  }

  const ir::Program& program_;
  StorageClasses& classes_;
  std::vector<Calls> io_statements_;
  std::vector<const ir::Stmt*> beginnings_;   ///< Of each of those.
  bool may_redirect_ = false;                 ///< An OPEN may give a standard unit to a file.
  std::set<const ir::Stmt*> looks_at_files_;  ///< The beginnings of the kept statements that do.
  std::set<const ir::Stmt*> before_looks_;
  std::map<const ir::Stmt*, std::size_t> io_statement_of_;
  std::set<std::size_t> kept_io_statements_;
  std::set<int> values_;  ///< Storage classes, as are the next.
  std::set<int> allocations_;
  std::set<Outside> outside_;
  bool has_grown_ = false;
};

}  // namespace sf95c::codegen
