#pragma once

#include <string>
#include <vector>

#include "driver/report/sweep/point.h"

namespace sf95c::report {

/// A paragraph for each finding: the best point; each key's knee, or that it has no effect and what binds
/// instead; and what the points warned of. `is_code_fixed` says that they ran a compiled program.
std::vector<std::string> summarise(std::vector<Point> points, bool is_code_fixed);

/// If the program reads the clock and does other work where only the machine or the compiling differs.
std::optional<std::string> warning_of_changing_work(const std::vector<Point>& points);

/// If another version of sf95c has computed some of them.
std::optional<std::string> warning_of_versions(const std::vector<Point>& points);

}  // namespace sf95c::report
