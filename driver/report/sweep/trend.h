#pragma once

#include "driver/report/sweep/groups.h"

namespace sf95c::report {

/// How the key of that number moves the time, where the others are as at the best point: its knee, or that it
/// has no effect and what binds instead. Empty if it has one value there.
std::string trend_of(const Points& points, const Point* best, std::size_t key, bool is_code_fixed);

/// A finding for each point that is clearly slower than one with a smaller SRF.
std::vector<std::string> steps_back(const Points& points);

}  // namespace sf95c::report
