#pragma once

#include "core/ir/program.h"

namespace sf95c::codegen {

/// A program that counts the real operations which `source` asks for, and does as little else as it can.
///
/// What the machine executes is no measure of the source: it has halos, padding and both arms of an IF, and
/// changes with the plan. So this is cut from the source before any pass has seen it. It is a slice (Weiser,
/// 1981): it keeps the loops, tests and calls that decide how many operations there are, and whatever those
/// read. A loop whose iterations all count the same becomes a product.
///
///     do t = 1, steps                        if (steps > 0) then
///       a(1:n) = 2 * b(1:n) + c      ->        if (n > 0) count_flops(2 * n * steps)
///     end do                                 end if
ir::Program counting_program(ir::Program source);

}  // namespace sf95c::codegen
