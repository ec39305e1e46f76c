#pragma once

#include <string>

#include "driver/report/result.h"

namespace sf95c::report {

/// A few sentences on what limits the run, the evidence, and what would help.
std::string advice(const Result& result);

}  // namespace sf95c::report
