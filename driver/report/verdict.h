#pragma once

#include <string>
#include <vector>

#include "driver/report/result.h"

namespace sf95c::report {

/// A paragraph each: what limits the run, with the evidence; what the compiler gave up in the costliest
/// loops; and the advice.
std::vector<std::string> verdict(const Result& result);

}  // namespace sf95c::report
