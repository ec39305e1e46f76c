// A step of a time loop that tests, prints or calls, parted into what the clusters can do many steps ahead
// and what the host must do in order.
#pragma once

#include "core/ir/liveness.h"
#include "core/ir/walk.h"
#include "dc_matrix/obstacle.h"

namespace sf95c::xform::stencil {

/// An *event* is a branch that needs the grid as it then is: it leaves the loop, calls a procedure, or prints
/// more than a few points. Both halves are for steps without one.
struct StepHalves {
  /// The nests, and the scalar work that they and the events depend on. An event stands as a RETURN. It
  /// records in tables what the host needs of the grid.
  ir::Block ahead;
  /// All but the nests, with those tables in their place.
  ir::Block on_host;
  /// The scalars that take a point of the grid. A tile has tested their subscripts.
  std::set<ir::VariableId> samples;
};

/// A table with an entry for each step that may run ahead; gives that of `step`.
ir::Expr add_table_of(const ir::Expr& scalar, const ir::Expr& step, ir::Program& program);

/// It fails if every step has an event, or if the nests depend on the host's half. The liveness knows the
/// loops of `body`; `top` and `bottom` are scalar work around it.
dc::Result<StepHalves> halves_of(ir::Statements top, ir::Statements body, ir::Statements bottom,
                                 const ir::Expr& step, ir::Program& program, const ir::Liveness& liveness);

}  // namespace sf95c::xform::stencil
