#pragma once

#include <set>

#include "stream_xform/rewrite/scratch_arrays.h"

namespace sf95c::xform {

/// The body of `loop`, with an array in place of each scalar that passes into or out of an inner loop, such
/// as the sum of a dot product. The array has a column for each of `size` neighbouring iterations, which
/// `column` counts from 0. `read_later` are the scalars whose last values count.
ir::Block with_block_scalars(const ir::Stmt& loop, const ir::Expr& column, std::int64_t size,
                             const std::set<ir::VariableId>& read_later, ScratchArrays& arrays,
                             const ir::Program& program);

}  // namespace sf95c::xform
