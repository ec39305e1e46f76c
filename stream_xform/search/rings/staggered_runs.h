#pragma once

// Fusion of nests whose extents differ. A run of them is a time loop of one step, so it can take one pass
// through the rings, over the hull of its nests.

#include "stream_xform/search/analyses.h"
#include "stream_xform/search/splice.h"

namespace sf95c::xform::stencil {

/// Adds to the time tiles of the plan a cover for each run outside them that it takes more slowly nest by
/// nest.
ReadyCovers with_staggered_runs(const Rivals& rivals, ReadyCovers tiles, Analyses& analyses);

}  // namespace sf95c::xform::stencil
