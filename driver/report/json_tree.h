#pragma once

// The JSON as values, for the views that build on it. Its library is slow to compile, so no header includes
// this.

#include <nlohmann/json.hpp>

#include "driver/report/result.h"

namespace sf95c::report {

using Json = nlohmann::ordered_json;

constexpr int schema = 1;

Json machine_json(const Machine& machine);

/// Those keys of a result that the machine alone decides: its area, and the SRF's access time.
Json area_json(const Machine& machine);
Json options_json(const RunOptions& options);
Json result_json(const Result& result);

/// Bytes that are not UTF-8 become U+FFFD. Without an indent it is one line.
std::string text_of(const Json& json, int indent = -1);

}  // namespace sf95c::report
