// Schedules whose parts follow each other through rings: their dependences, and the least lags that respect
// those.
#pragma once

#include "dc_matrix/schedule.h"

namespace sf95c::dc {

/// By value, from one part to the next that touches the ring, and from the last of a step to the first of the
/// next. The offsets of the uses count slices and then rows.
void find_ring_dependences(Schedule& schedule);

/// By how many slices the lags are greater than the dependence needs; negative if they break it.
std::int64_t slack_of(const Dependence& dependence, const Lags& lags);

/// isl finds them as an integer program. No part reads a slice before it is loaded.
std::optional<Lags> least_lags(const Schedule& schedule, Solver& solver);

/// From the iteration's own.
std::int64_t slice_of(const Use& use);
std::int64_t row_of(const Use& use);

/// The first slice that a load touches, from its iteration's. One in an earlier row starts in the slice
/// before.
std::int64_t first_slice(const Use& load);

}  // namespace sf95c::dc
