#pragma once

// What the --sweep options vary.

#include <string>
#include <vector>

#include "core/machine/machine_file.h"

namespace sf95c::driver {

struct SweptKey {
  std::string key;
  std::vector<std::string> values;  ///< Sizes are in bytes. None comes twice.
};

/// From KEY=a,b,c or KEY=lo:hi:step or KEY=lo:hi:xN. Throws `Failure` on wrong usage.
SweptKey parse_sweep(const std::string& text);

/// All their combinations. Throws `Failure` if there are too many.
std::size_t count_points(const std::vector<SweptKey>& keys);

/// Of the combination of that number, from 0. The last key varies fastest.
std::vector<Override> settings_of(std::size_t number, const std::vector<SweptKey>& keys);

}  // namespace sf95c::driver
