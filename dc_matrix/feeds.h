#pragma once

// The dependences between the parts of a schedule. They are by value, so most become feeds, or make a store
// needless.

#include "dc_matrix/obstacle.h"
#include "dc_matrix/schedule.h"

namespace sf95c::dc {

/// Gives each load the latest store of an earlier part that reaches it, drops the stores that a later part
/// overwrites, and adds the loads that must come before a store. The obstacle is two uses that meet in
/// another way.
std::optional<Obstacle> connect_parts(Schedule& schedule, Matrix& matrix);

/// Whether each iteration of `later`, moved by `ahead`, is one of `earlier`.
bool lies_within(const Part& later, const Vector& ahead, const Part& earlier);

}  // namespace sf95c::dc
