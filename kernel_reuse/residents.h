#pragma once

// Decides what stays in the SRF, once kernels have formed their sets. So long-stream reuse takes what it can
// first, and whole-stream and partial reuse compete with its strips for the room.

#include "stream_xform/context.h"

namespace sf95c::reuse {

/// Tries each candidate of slots, an image or a window, those that save the most for their room first: whole
/// if it fits, and otherwise at a few shares of the room that is left. The loops in its scope get shorter
/// strips to make way. It is taken if the timeline then is shorter.
///
/// Those strips have only rough sizes. So it also gives the region as it was before the last few residents
/// that took much room for little gain, which may be faster once all are sized with care.
std::vector<plan::Region> keep_in_srf(plan::Region& region, xform::Context& context);

}  // namespace sf95c::reuse
