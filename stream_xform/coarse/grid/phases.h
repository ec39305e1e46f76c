#pragma once

#include "stream_xform/coarse/grid/grid.h"

namespace sf95c::xform::stencil {

/// Merges the statements of a time step into the parts of one schedule, over the hull of their boxes. Each
/// part computes, at every point, new values of some fields from those that all had before it. A statement's
/// box becomes a select between its value and the old one.
///
/// With `fuses`, a part takes statements until one needs its results at another point, or overwrites a sample
/// of them. Otherwise each statement has its own.
Result<MappedNest> merge_over_hull(Stencil stencil, const dc::Nest& host_loops, bool fuses,
                                   ir::Program& program);

}  // namespace sf95c::xform::stencil
