#pragma once

#include "dc_matrix/ranges.h"

namespace sf95c::xform {

/// Cuts the loops inside a block of pivots. `around` counts the blocks, and its body is the loop over one of
/// them. An inner loop whose counter is a subscript where the pivot is one, in an array that the block
/// writes, becomes up to three: before the block, within it and after it. The order of the statements stays.
ir::Stmt cut_at_the_block(const ir::Stmt& around, const dc::Ranges& ranges, const ir::Program& program);

/// Whether any loop inside this one would be cut.
bool meets_its_pivot(const ir::Stmt& loop, const ir::Program& program);

}  // namespace sf95c::xform
