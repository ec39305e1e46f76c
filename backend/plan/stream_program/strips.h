#pragma once

#include "backend/plan/stream_program/program.h"
#include "backend/plan/stream_program/resources.h"

namespace sf95c::stream {

/// One run of a loop of the region, which has at least one strip along each axis. Afterwards the host's
/// scalars hold each axis's `full` and `number`. What a repeat sets has a value only in that turn of it.
Program lower_strips(const plan::StripLoop& loop, Resources& resources);

}  // namespace sf95c::stream
