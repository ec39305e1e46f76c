#pragma once

#include "dc_matrix/ranges.h"

namespace sf95c::xform {

/// Cuts the loops inside a block of pivots. `around` counts the blocks, and its body is the loop over one of
/// them. An inner loop whose counter is a subscript where the pivot is one, in an array that the block
/// writes, becomes up to three: before the block, within it and after it. The order of the statements stays.
ir::Stmt cut_at_the_block(const ir::Stmt& around, const dc::Ranges& ranges, const ir::Program& program);

/// The last pivot that lies within the steady bounds of the loops that would be cut, so that a block up to
/// there needs no clamps. Absent if no loop would be cut.
ir::Expr last_inner_pivot(const ir::Stmt& loop, const dc::Ranges& ranges, const ir::Program& program);

}  // namespace sf95c::xform
