#pragma once

#include <map>
#include <tuple>

#include "sf95/interprocedural/associations.h"
#include "sf95/interprocedural/facts.h"

namespace sf95c::sf95 {

/// A procedure is compiled as if what it writes had no other name in it, as Fortran demands. Old code breaks
/// that rule, so a call that may do so chooses between the procedure and a copy in which those names have
/// aliases, as pointers do:
///
///     call add(n, a(k), a(1))        if (k > n) call add(n, a(k), a(1))
///                                    else call add'(n, a(k), a(1))
class OverlapGuard {
 public:
  struct Test {
    ir::Expr are_apart = ir::integer(1);
    bool may_inline =
        false;  ///< They surely overlap, and references to the actuals would do as well as a copy.

    /// The callee's variables that may overlap, and for each whether it may do so with one of another type.
    std::map<ir::VariableId, bool> names;

    /// Those of them that are parameters, and so would get only a value: the addresses of their actuals.
    std::map<ir::VariableId, ir::Expr> references;

    /// Dummies that get the same elements as another, as in `call add(n, r, r)`. The copy has only that
    /// other.
    std::map<ir::VariableId, ir::VariableId> synonyms;
  };

  /// Takes the procedures as they are now. Each copy gets a summary too.
  OverlapGuard(ir::Program& program, std::vector<Summary>& summaries, ir::Diagnostics& remarks);

  /// `facts` hold before the call.
  Test test_for(const ir::Call& call, int caller, const Facts& facts) const;

  /// The call to make if the test fails.
  ir::Stmt careful_call(ir::Stmt call, const Test& test);

  /// Whether the callee uses by name a variable for which the caller, being such a copy, has another.
  bool renames_for(const ir::Call& call, int caller) const;

 private:
  using Twins = std::map<ir::VariableId, ir::VariableId>;

  std::vector<Association> names_in(const ir::Call& call, int caller) const;
  bool are_synonyms(const Association& a, const Association& b, const ir::Procedure& callee) const;
  int add_copy(int procedure, const Test& test);

  ir::Program& program_;
  std::vector<Summary>& summaries_;
  ir::Diagnostics& remarks_;
  std::vector<ir::Procedure> originals_;
  Associations associations_;
  std::map<std::tuple<int, std::map<ir::VariableId, bool>, Twins>, int> copies_;
  std::map<int, Twins> twins_;  ///< Of each copy: what it has in place of the original's variables.
};

/// Guards every call, for a program that does not go through `propagate`, which would do so on its way.
void guard_overlapping_calls(ir::Program& program, ir::Diagnostics& remarks);

}  // namespace sf95c::sf95
