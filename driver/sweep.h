#pragma once

#include <vector>

#include "driver/options.h"
#include "driver/run.h"
#include "report/sweep.h"

namespace sf95c::driver {

/// Compiles and simulates the job at every combination of the swept values, the last key fastest, on threads.
/// Each point gets all of `input`, and its output is captured. Throws `Failure` before any runs if a value is
/// wrong usage; a point that cannot be, or that fails, says why.
std::vector<report::Point> sweep(const Job& job, const Options& options, std::istream& input);

}  // namespace sf95c::driver
