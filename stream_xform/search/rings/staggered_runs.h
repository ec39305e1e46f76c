#pragma once

// Fusion of nests whose extents differ. A run of them is a time loop of one step, so it can take one pass
// through the rings, over the hull of its nests.

#include "dc_matrix/matrix.h"
#include "stream_xform/context.h"

namespace sf95c::xform::stencil {

/// Gives the context a cover for each run that the plan takes more slowly nest by nest, and that is in none
/// of its time tiles. `with_ready_covers` then takes those. Tells whether there are any.
bool find_staggered_runs(const plan::Region& plan, std::optional<std::int64_t> points, Context& context,
                         dc::Matrix& matrix, ir::Diagnostics& remarks);

}  // namespace sf95c::xform::stencil
