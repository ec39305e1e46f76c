#pragma once

#include <functional>
#include <optional>

#include "driver/report/result.h"

namespace sf95c::driver {

/// Compiles and runs the program with more settings. Nothing if it cannot run so. Threads call it at once.
using Experiment = std::function<std::optional<report::Result>(const std::vector<Override>& settings)>;

/// Eases each resource in turn, and then the best few together. Gives the result their ranking, and replaces
/// its advice by the best that was measured.
void explain(report::Result& result, bool is_code_fixed, std::int64_t threads, const Experiment& experiment);

}  // namespace sf95c::driver
