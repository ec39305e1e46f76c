#pragma once

#include "core/ir/program.h"

namespace sf95c::xform {

/// Unrolls a loop of a few stages whose inner loops grow or shrink faster than a counter does, as in a
/// transform or a tree. No schedule suits them all, and no dependence test knows their strides. Once
/// constants are propagated, each stage is an affine nest. Gives whether it has unrolled any.
///
///     half = 1                                half = 1
///     do while (half < 4)                     do i = 0, n, 2 * half ...
///       do i = 0, n, 2 * half ...             half = 2 * half
///       half = 2 * half                       do i = 0, n, 2 * half ...
///                                             half = 2 * half
bool unroll_stages(ir::Program& program, ir::Diagnostics& remarks);

}  // namespace sf95c::xform
