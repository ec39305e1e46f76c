#pragma once

#include "core/ir/program.h"

namespace sf95c::xform::stencil {

/// Makes the steps of a stencil's time loop alike, so that they can be tiled.
///
/// Where time levels take turns, by the counter's parity or by swapping subscripts, pointers or allocations,
/// an iteration takes a whole round of two or three steps, and swaps nothing. What only the last step leaves
/// behind, such as a residual, is computed only there. The steps that are left over follow the loop:
///
///     do t = 1, 7                         do t = 1, 5, 2
///       u(:,new) = f(u(:,old))              u(:,new) = f(u(:,old))
///       swap old and new                    u(:,old) = f(u(:,new))
///                                         u(:,new) = f(u(:,old)); swap old and new
void even_out_steps(ir::Program& program, ir::Diagnostics& remarks);

}  // namespace sf95c::xform::stencil
