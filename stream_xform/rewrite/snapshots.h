// Node splitting, after Allen and Kennedy. An element that a long loop only reads, but that a later pivot
// changes, ties that loop to the pivots. A copy for each pivot lets the loop run after all of them:
//
//     do k = k0, k0 + 7                            do k = k0, k0 + 7
//       do j (long)                                  do j:  t(j, k - k0) = d(k, j)
//         do i (long)                                do j;  do i
//           d(i,j) = min(d(i,j), d(k,j) + ...)         d(i,j) = min(d(i,j), t(j, k - k0) + ...)
#pragma once

#include <set>

#include "stream_xform/rewrite/scratch_arrays.h"

namespace sf95c::xform {

struct Snapshots {
  ir::Stmt around;
  ir::Expr condition;  ///< A copy is made even if its loop has no iteration, so its elements must exist.
};

/// `around` counts the blocks, and its body is the loop over the pivots of one. Nothing if no read can be
/// copied.
std::optional<Snapshots> with_snapshots(const ir::Stmt& around, const std::set<const ir::Stmt*>& long_loops,
                                        ScratchArrays& arrays, const ir::Program& program,
                                        dc::Solver& solver);

}  // namespace sf95c::xform
