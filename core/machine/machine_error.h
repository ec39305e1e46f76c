#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace sf95c {

/// A machine that cannot be read or cannot exist. The message gives the cause, and a remedy on further lines.
struct MachineError : std::runtime_error {
  /// Line 0 is no place.
  struct Place {
    std::string file;
    int line;
    int column;
  };

  explicit MachineError(const std::string& message, Place where = {})
      : runtime_error(message), place(std::move(where)) {}
  Place place;
};

}  // namespace sf95c
