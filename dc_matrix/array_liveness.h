#pragma once

#include <map>
#include <tuple>

#include "core/ir/walk.h"

namespace sf95c::dc {

/// It reads the whole program once for each array, so the statements must not change while it lives.
class ArrayLiveness {
 public:
  explicit ArrayLiveness(const ir::Program& program) : program_(program) {}

  /// Whether nothing outside the statements can read what they store in the array. Every read elsewhere must
  /// follow, in its own block, a nest that has just written all that it reads.
  bool is_dead_outside(ir::VariableId array, ir::Statements statements);

  /// As a dummy has, or a target of pointers.
  bool has_other_names(ir::VariableId array);

  /// The reads of one array in the whole program.
  struct Readers {
    std::vector<const ir::Stmt*> exposed;
    std::vector<ir::Statements> covered;  ///< Each ends with a nest that reads only what the others write.
  };

 private:
  const ir::Program& program_;
  std::optional<std::set<ir::VariableId>> addressed_;
  std::map<ir::VariableId, bool> has_other_names_;
  std::map<ir::VariableId, Readers> readers_;
  std::map<std::tuple<ir::VariableId, const ir::Stmt*, std::size_t>, bool> answers_;
};

}  // namespace sf95c::dc
