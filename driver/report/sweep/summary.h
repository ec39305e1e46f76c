#pragma once

#include <string>
#include <vector>

#include "driver/report/sweep/point.h"

namespace sf95c::report {

/// A paragraph for each finding: the best point; each key's trend; larger SRFs that are slower; and what the
/// points warned of. `is_code_fixed` says that they ran a compiled program. A suite's programs get only their
/// trends.
std::vector<std::string> summarise(const std::vector<Point>& as_run, bool is_code_fixed, bool is_suite);

/// If another version of sf95c has computed some of them.
std::optional<std::string> warning_of_versions(const std::vector<Point>& points);

}  // namespace sf95c::report
