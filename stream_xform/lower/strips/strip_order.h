// The order of the transfers within one run of a strip loop.
#pragma once

#include "stream_xform/lower/strips/buffers.h"
#include "stream_xform/lower/strips/strip_builder.h"
#include "stream_xform/organise/groups.h"

namespace sf95c::xform {

/// A load must see the old values where its halo reaches back into strips that have been stored. Tells
/// whether the group's store must therefore wait for the next strip's loads, and limits the axes so that this
/// is enough.
bool must_delay(const Group& stored, const Groups& groups, StripBuilder& strips);

/// Orders the transfers that may touch the same memory. Call it when all have been added.
void order_strips(StripBuilder& strips);

/// For the first steps of a wavefront. A strip's loads of what it stores wait for the strip before, with the
/// clusters idle. The others keep out of their way: they follow those of the strip before, and so overlap its
/// kernel.
void put_free_loads_first(std::vector<Move>& loads, const dc::Schedule& schedule);

}  // namespace sf95c::xform
