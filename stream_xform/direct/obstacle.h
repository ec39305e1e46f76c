#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "core/ir/diagnostics.h"

namespace sf95c::xform {

/// Why a loop cannot be streamed. Any step of streamization may throw it; it becomes the loop's remark.
struct Obstacle : std::runtime_error {
  explicit Obstacle(const std::string& cause, std::string what_would_help = {},
                    std::vector<ir::Location> where = {})
      : runtime_error(cause), remedy(std::move(what_would_help)), places(std::move(where)) {}

  std::string remedy;
  std::vector<ir::Location> places;
  bool needs_wider_words = false;
};

}  // namespace sf95c::xform
