#pragma once

// Mappings and residents are chosen before strip sizes, by the closed form, and a size that the timeline
// likes may need others.

#include <functional>
#include <optional>

#include "backend/plan/plan.h"
#include "backend/time_model/model.h"

namespace sf95c::strips {

/// Plans the whole region again around strips of so many grid points.
using Replan = std::function<plan::Region(std::int64_t points)>;

/// The grid points in a strip around which a clearly faster plan of the region is made, if there are such.
std::optional<std::int64_t> better_points(const plan::Region& region, const Replan& replan,
                                          plan::Model& model);

}  // namespace sf95c::strips
