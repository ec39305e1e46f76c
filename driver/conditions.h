#pragma once

// The tests of --where.

#include <map>
#include <string>
#include <vector>

#include "driver/swept_values.h"

namespace sf95c::driver {

/// `name` is a swept key, a key of the machine or a part of its area. `value` may be one too.
struct Condition {
  std::string name;
  std::string relation;  ///< One of < <= == != >= >.
  std::string value;
};

// These throw `Failure` on wrong usage.
Condition parse_condition(const std::string& text);
void check_condition(const Condition& condition, const std::vector<SweptKey>& keys);

/// A test on a name that the design lacks passes, so that a machine that cannot exist is still reported.
bool passes(const Condition& condition, const std::map<std::string, std::string>& design);

}  // namespace sf95c::driver
