// The order of the transfers within one run of a strip loop.
#pragma once

#include "stream_xform/lower/strips/strip_builder.h"
#include "stream_xform/organise/groups.h"

namespace sf95c::xform {

/// A load must see the old values where its halo reaches back into strips that have been stored. Tells
/// whether the group's store must therefore wait for the next strip's loads, and limits the axes so that this
/// is enough.
bool must_delay(const Group& stored, const Groups& groups, StripBuilder& strips);

/// Orders the transfers that may touch the same memory. Call it when all have been added.
void order_strips(StripBuilder& strips);

}  // namespace sf95c::xform
