// Work arrays that each iteration of a loop fills for itself, such as the locals of an inlined procedure.
#pragma once

#include "stream_xform/rewrite/probe.h"

namespace sf95c::xform {

/// An automatic array of the same size in every iteration is allocated once, before the loop, and its bounds
/// are worked out there. A loop whose iterations all write the same elements is left alone: the arrays of
/// such time steps are whole grids, for all of which at once there may be no memory.
///
///     do j                             p = allocate(4 * n)
///       p = allocate(4 * n)            do j: ...
///       ...; release(p)                release(p)
void raise_allocations(ir::Program& program);

/// Where a cluster cannot hold the work arrays of an independent loop, they get a subscript for it, so that
/// it can be distributed. So does a vector that a whole nest inside the loop uses, as in a matrix product.
/// If only the run knows whether they fit, the loop gets both versions.
///
///     do j                             do j
///       do k: w(k) = f(w(k-1))           do k: w(k,j) = f(w(k-1,j))
/// Tells whether it has expanded any.
bool expand_work_arrays(Probe& probe, ir::Diagnostics& remarks);

}  // namespace sf95c::xform
