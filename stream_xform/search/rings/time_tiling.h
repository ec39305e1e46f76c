#pragma once

// Time tiling: each strip of a grid goes through several time steps while it is in the SRF.

#include "stream_xform/search/analyses.h"
#include "stream_xform/search/splice.h"

namespace sf95c::xform::stencil {

/// A tile for each time loop that the plan runs more slowly without one, or that a
/// directive asks it for. Remarks say why a stencil has none.
ReadyCovers find_time_tiles(const Rivals& rivals, Analyses& analyses);

}  // namespace sf95c::xform::stencil
