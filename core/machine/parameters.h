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
  std::string allowed;  ///< As in "a power of two from 1 to 64".
  std::variant<std::int64_t, double, bool, std::string, ByNode> value;  ///< A size is in bytes.
  bool only_prices = false;  ///< It changes area and energy, and no cycle unless `srf.timed_access` is set.
};

// These are no members of a machine, but shorthand: for enough `memory.rows`, for `memory.columns` at any
// word size, and for the keys of a named DRAM.
constexpr std::string_view memory_size_key = "memory.size";
constexpr std::string_view row_size_key = "memory.row_size";
constexpr std::string_view memory_preset_key = "memory.preset";

/// All that can be set, shorthands included.
std::vector<std::string_view> machine_keys();

/// Every key with its value, in the order of a machine file.
std::vector<Parameter> parameters_of(const Machine& machine);

/// Throws `MachineError` for an unknown key or a value out of its range. Whether the value fits the other
/// keys is for `check_consistency`.
void set_parameter(Machine& machine, std::string_view key, std::string_view text);

}  // namespace sf95c
