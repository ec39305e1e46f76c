#pragma once

#include <set>

#include "dc_matrix/integer_set.h"
#include "dc_matrix/region.h"

namespace sf95c::dc {

/// Statements that are no loops, and lie on a common cycle of dependences.
struct Component {
  std::vector<const ir::Stmt*> statements;
  bool shares_a_scalar = false;  ///< Its value passes into or out of a loop.
};

/// Allen and Kennedy's maximal distribution of `loop`, which is the whole body of `around`: each component
/// may run in its own copy of the loops, in this order. No IF may hold a loop, and no bound may read what the
/// statements assign. `read_later` are the scalars whose last values count.
std::vector<Component> components_of(const ir::Program& program, const ir::Stmt& around,
                                     const std::set<ir::VariableId>& read_later, Solver& solver);

}  // namespace sf95c::dc
