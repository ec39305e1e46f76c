#pragma once

#include "core/ir/diagnostics.h"
#include "core/ir/program.h"

namespace sf95c::xform {

/// Splits a loop's index set around the one iteration that writes what the others read, or reads what they
/// write, if the iterations on either side of it are then independent:
///
///     do i = 1, n                      do i = 1, min(n, k-1):    a(i) = a(i) / a(k)
///       a(i) = a(i) / a(k)             if (1 <= k <= n)          a(k) = a(k) / a(k)
///                                      do i = max(1, k+1), n:    a(i) = a(i) / a(k)
/// Tells whether it has split any.
bool split_at_pivots(ir::Program& program, ir::Diagnostics& remarks);

}  // namespace sf95c::xform
