#pragma once

#include <map>

#include "sf95/interprocedural/call_graph.h"

namespace sf95c::sf95 {

/// A variable of a procedure, and the caller's variable in which it lies during one call.
struct Association {
  ir::VariableId inner = ir::no_variable;
  ir::VariableId outer = ir::no_variable;
  ir::Expr address;  ///< What the call passes; absent if it passes a descriptor, or nothing.
};

/// What calls give to which dummies, and what they may write. Unlike `Summary::written`, this does not count
/// a variable that is only handed on to be read.
class Associations {
 public:
  /// Of the procedures as they are now.
  Associations(const ir::Program& program, const std::vector<Summary>& summaries);

  /// The dummies that the callee uses. One that may get either of two variables comes twice.
  std::vector<Association> of(const ir::Call& call) const;

  /// The INTENT(IN) scalars to which the call gives a variable. They get only its value.
  std::vector<Association> by_value(const ir::Call& call) const;

  /// Whether a call of the procedure may write its dummy, or a variable that it uses by name.
  bool writes(int procedure, ir::VariableId variable) const;

 private:
  struct Dummy {
    ir::VariableId variable = ir::no_variable;
    std::size_t parameter = 0;
    bool has_descriptor = false;  ///< The parameter is the address of its base.
  };

  void find_dummies(int procedure);
  void find_values(int procedure);
  void note_writes(int procedure, const ir::Stmt& stmt);

  const ir::Program& program_;
  const std::vector<Summary>& summaries_;
  std::vector<std::vector<Dummy>> dummies_;
  std::vector<std::vector<Dummy>> values_;
  std::map<ir::VariableId, std::set<int>> writers_;
};

/// Whether every procedure can find it: a global, or a view whose base is made of such.
bool is_common_to_all(const ir::Program& program, ir::VariableId variable);

}  // namespace sf95c::sf95
