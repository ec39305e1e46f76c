#pragma once

#include "stream_xform/lower/rings/repeat_writer.h"

namespace sf95c::xform::stencil {

/// Adds the loads and the stores of the fields that have rings, and settles the padding of their rows.
///
/// A stream must start on a block, so a store cannot leave out a tile's low halos. The columns therefore go
/// from the high end down, and each overwrites the stale halo of the one before. Their loads need the old
/// values meanwhile, so where there are several, a field that is updated in place goes from its array to a
/// copy, and back in the next pass.
void add_transfers(RepeatWriter& writer);

}  // namespace sf95c::xform::stencil
