#pragma once

#include "dc_matrix/integer_set.h"
#include "stream_xform/rewrite/scratch_arrays.h"

namespace sf95c::xform {

/// A panel is a nest over a block of pivots in which each statement has one long loop, like `long_loop`. If
/// those are independent they become one loop around the rest, so that a cluster takes a line through all the
/// pivots. What all lines read of a matrix is first copied to small arrays, which the scratchpad can hold.
std::optional<ir::Block> line_by_line(const ir::Stmt& panel, const ir::Stmt& long_loop, ScratchArrays& arrays,
                                      ir::Program& program, dc::Solver& solver);

}  // namespace sf95c::xform
