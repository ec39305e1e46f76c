#pragma once

#include <string>

#include "driver/report/result.h"

namespace sf95c::report {

/// What makes a run differ from a plain one, as in " with --direct"; or nothing.
std::string departures(const RunOptions& options);

/// What ran on which machine, and how fast: a sentence for each.
std::vector<std::string> headline(const Result& result);

/// In lines of 80 columns.
std::string wrapped(std::string text);

/// The report that follows a run, in 80 columns.
std::string to_text(const Result& result);

}  // namespace sf95c::report
