#pragma once

#include "core/ir/diagnostics.h"
#include "core/ir/program.h"

namespace sf95c::xform {

/// Undoes two orders of loops that suit other machines. Blocks that were cut by hand become whole loops
/// again, and the short loops of a filter move inside those of its image, where they can be unrolled:
///
///     do jj = 1, n, 16                  do j = 1, n
///       do j = jj, min(jj+15, n)
///
///     do k = -2, 2                      do i = 1, n
///       do i = 1, n                       do k = -2, 2
///         b(i) = b(i) + a(i+k)              b(i) = b(i) + a(i+k)
///
/// It does so only where each element still sees its own updates, and no others, in their order. Tells
/// whether it has.
bool restore_loop_order(ir::Program& program, ir::Diagnostics& remarks);

}  // namespace sf95c::xform
