#pragma once

#include "core/ir/program.h"

namespace sf95c::xform {

/// Splits a loop's index set where a test of its counter changes near either end. The rest has no test, and
/// reads nothing out of bounds:
///
///     do i = 1, n                          if (1 <= n) b(1) = 0
///       b(i) = merge(a(i-1), 0, i > 1)     do i = 2, n
///                                            b(i) = a(i-1)
/// Tells whether it has peeled any.
bool split_at_boundaries(ir::Program& program, ir::Diagnostics& remarks);

}  // namespace sf95c::xform
