// The half of a step that runs ahead, made safe for steps that the source may never take.
#pragma once

#include "stream_xform/rewrite/step_halves.h"

namespace sf95c::xform::stencil {

/// Both bodies work on copies of the source's scalars, and have a RETURN for each event. What would be a
/// fault is an event too.
struct LookAhead {
  ir::Block start;  ///< Sets the copies, before a loop over either body.
  /// The scalar work that needs nothing of the grid. It finds the events that the counters tell, and tables
  /// what each step starts from.
  ir::Block foreseen;
  /// The nests, and the events that depend on them. It goes on after one.
  ir::Block ahead;

  bool speculates() const;
};

/// Nothing if a scalar that it changes has another name, or tells where an array is.
std::optional<LookAhead> look_ahead(const StepHalves& halves, const ir::Expr& step, ir::Location location,
                                    ir::Program& program);

}  // namespace sf95c::xform::stencil
