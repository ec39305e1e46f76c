#pragma once

// Time tiling: each strip of a grid goes through several time steps while it is in the SRF.

#include "dc_matrix/matrix.h"
#include "stream_xform/context.h"

namespace sf95c::xform::stencil {

/// Gives the context a tile for each time loop that the plan runs more slowly without one, or that a
/// directive asks it for. `with_ready_covers` then takes those. Remarks say why a stencil has none.
void find_time_tiles(const plan::Region& plan, std::optional<std::int64_t> points, Context& context,
                     dc::Matrix& matrix, ir::Diagnostics& remarks);

}  // namespace sf95c::xform::stencil
