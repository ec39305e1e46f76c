#pragma once

#include <stdexcept>
#include <string>

#include "core/isa/bytecode.h"

namespace sf95c::sim {

/// The simulated program failed. The message gives the cause, and a remedy on further lines.
struct RunError : std::runtime_error {
  explicit RunError(const std::string& message, isa::Place where = {})
      : runtime_error(message), place(where) {}
  isa::Place place;
};

}  // namespace sf95c::sim
