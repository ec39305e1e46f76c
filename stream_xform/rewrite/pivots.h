#pragma once

#include "core/ir/diagnostics.h"
#include "core/ir/program.h"
#include "dc_matrix/integer_set.h"

namespace sf95c::xform {

/// Splits a loop's index set around the one iteration that writes what the others read, or reads what they
/// write, if the iterations on either side of it are then independent:
///
///     do i = 1, n                      do i = 1, min(n, k-1):    a(i) = a(i) / a(k)
///       a(i) = a(i) / a(k)             if (1 <= k <= n)          a(k) = a(k) / a(k)
///                                      do i = max(1, k+1), n:    a(i) = a(i) / a(k)
/// Tells whether it has split any.
bool split_at_pivots(ir::Program& program, ir::Diagnostics& remarks);

/// The counter of that iteration; absent if the loop has none.
ir::Expr pivot_of(const ir::Stmt& loop, const ir::Program& program, dc::Solver& solver);

/// Whether it is a loop over blocks of pivots, inside which the loops are already cut around those.
bool counts_blocks(const ir::Stmt& stmt);

}  // namespace sf95c::xform
