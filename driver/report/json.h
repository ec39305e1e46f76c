#pragma once

#include <string>

#include "driver/report/result.h"

namespace sf95c::report {

/// docs/results.md describes the keys.
std::string to_json(const Result& result);

}  // namespace sf95c::report
