#pragma once

// What one --sweep varies.

#include <string>
#include <vector>

namespace sf95c::driver {

struct SweptKey {
  std::string key;
  std::vector<std::string> values;  ///< Sizes are in bytes.
};

/// From KEY=a,b,c or KEY=lo:hi:step or KEY=lo:hi:xN. Throws `Failure` on wrong usage.
SweptKey parse_sweep(const std::string& text);

}  // namespace sf95c::driver
