#pragma once

// What a sweep says of its points together, once they have run.

#include "driver/failure.h"
#include "driver/options.h"
#include "driver/report/sweep/point.h"
#include "imagine_sim/simulate.h"

namespace sf95c::driver {

/// The cells that it will add to each point under these options, or under any.
std::vector<std::string> mark_names(const Options& options);
std::vector<std::string> all_mark_names();

/// Adds them, and gives them by point.
std::vector<report::Marks> mark(std::vector<report::Point>& points, const Options& options);

/// Prints the summary and the warnings, and writes the page. `left_out` points have failed --where.
Exit sum_up(const std::vector<report::Point>& points, std::size_t left_out, const Options& options,
            const sim::Console& console);

}  // namespace sf95c::driver
