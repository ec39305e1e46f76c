#pragma once

#include "stream_xform/body/loop_body.h"
#include "stream_xform/context.h"

namespace sf95c::xform {

struct Conversion {
  /// For one loop with none inside. An indexed access has a guard, and a gather is made where an IF spares a
  /// scattered element. If the loop may end early, it stores nothing from then on.
  bool is_irregular = false;

  /// The arrays whose elements are read and written in order, as effects. They must include all that inner
  /// loops walk.
  std::set<ir::VariableId> sliced;
  /// Where data decide a subscript of one of those, and the scratchpad cannot hold all that it may reach, the
  /// memory gathers the elements, or moves the slice that the subscript picks.
  bool indexes_memory = false;
  std::set<ir::VariableId> privates;  ///< As in `LoopBody`.
};

/// Executes the body of a perfect nest symbolically. IFs and forward jumps become selects:
///
///     if (x(i) > 0) y(i) = t        store y(i) = select(load x(i) > 0, t, load y(i))
///
/// It treats distinct references as distinct elements; the test of legality checks that they may be.
/// `changes` are those of the first loop, and node n is the counter of loop n. A loop inside the body must
/// have invariant bounds, and no jump may leave it. Divisions by constants and library functions become
/// recipes, as far as the context allows.
LoopBody convert_body(const Context& context, const dc::Nest& loops, const ir::Changes& changes,
                      const Conversion& conversion = {});

}  // namespace sf95c::xform
