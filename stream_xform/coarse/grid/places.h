#pragma once

// Where on the grid a cluster is.
//
// A kernel runs through a tile in one flat loop, since one for each row would fill and drain its pipeline
// every time. So it counts in fractions of a row, or of a slice, which wrap round by themselves. To test a
// range then takes one addition and one comparison.

#include "stream_xform/coarse/grid/grid.h"

namespace sf95c::xform::stencil {

/// Whether `holds` does, and the cluster's point lies in an interval along `x` or `y`.
NodeId is_in(Dataflow& flow, const CallPosition& position, int axis, const Interval& points,
             const ir::Expr& holds);

/// How many points the cluster is from the call's corner, as an i32.
NodeId distance_from_corner(Dataflow& flow, const CallPosition& position, int axis);

}  // namespace sf95c::xform::stencil
