#pragma once

#include "driver/report/sweep/point.h"

namespace sf95c::report {

constexpr std::string_view front_name = "pareto";

/// For each point, whether no other that does the same work is as low in all those figures or keys, and lower
/// in one. A point that lacks one of them is not on the front.
std::vector<bool> front_of(const std::vector<Point>& points, const std::vector<std::string>& names);

/// A finding about the points that are marked so.
std::string describe_front(const std::vector<Point>& points, const std::vector<std::string>& names);

}  // namespace sf95c::report
