#pragma once

// From a stencil to the strip loop that replaces its statements, if that is faster.
//
// coarse/grid/ reads the statements and merges them over their hull, and fine/roles.h skews that schedule. It
// is lowered like any other, and tile_sizes.h cuts its strips.

#include "stream_xform/search/rings/tile_sizes.h"
#include "stream_xform/search/splice.h"

namespace sf95c::xform::stencil {

/// Neither a directive on the loops around nor --disable may rule out the rings.
Refusal require_rings_allowed(const dc::Nest& host_loops, const Context& context);

/// Unless the request gives a depth, the cover must be faster than the same statements are in the best plan.
Result<ReadyCover> cover_with_rings(Stencil stencil, const dc::Nest& host_loops, const TileRequest& request,
                                    const Rivals& rivals, Context& context, dc::Matrix& matrix);

}  // namespace sf95c::xform::stencil
