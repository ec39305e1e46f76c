#pragma once

// The keys of a machine. Each is declared once, in parameters.cpp; files, --set, printing and JSON follow.

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/machine/machine.h"

namespace sf95c {

struct Parameter {
  std::string_view key;  ///< As in "srf.size".
  std::string_view help;
  std::string allowed;                                  ///< As in "a power of two from 1 to 64".
  std::variant<std::int64_t, bool, std::string> value;  ///< A size is in bytes.
  bool is_optional = false;                             ///< A switch that is off unless a file sets it.
};

/// No member of a machine, but shorthand for enough `memory.rows`.
constexpr std::string_view memory_size_key = "memory.size";

/// Every key with its value, in the order of a machine file.
std::vector<Parameter> parameters_of(const Machine& machine);

/// Throws `MachineError` for an unknown key or a value out of its range. Whether the value fits the other
/// keys is for `check_consistency`.
void set_parameter(Machine& machine, std::string_view key, std::string_view text);

}  // namespace sf95c
