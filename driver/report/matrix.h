#pragma once

#include <string>
#include <vector>

namespace sf95c::report {

/// The D&C matrix of one region at a glance.
struct Matrix {
  std::string stage;  ///< "before", "after" or "streamed".
  std::string heading;
  std::vector<std::vector<std::string>> cells;  ///< The first column names the rows.
};

}  // namespace sf95c::report
