#pragma once

#include "stream_xform/rewrite/trials.h"

namespace sf95c::xform {

/// Takes the pivots of a factorisation or a triangular solve a block at a time, and keeps every bit.
///
///     do i = 1, n                           do i0 = 1, n, 8
///       do j = 1, i - 1                       do i = i0, i0 + 7
///         x(i) = x(i) - a(j,i) * x(j)   =>      do j = 1, i0 - 1 ...      one nest, which reuses x(j)
///       x(i) = x(i) / a(i,i)                  do i = i0, i0 + 7
///                                               do j = i0, i - 1 ...      a small triangle
///
/// The inner loops are cut at the block, and the loop over its pivots is distributed over the parts. That is
/// done only if the parts with the most iterations then stand alone.
/// It adds a trial for each such loop, and leaves alone those that have one.
void block_pivots(ir::Program& program, std::vector<Trial>& trials);

}  // namespace sf95c::xform
