#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/machine/machine.h"

namespace sf95c {

/// The machine built into the binary under `name`, such as "imagine".
Machine preset(std::string_view name);

std::vector<std::string_view> preset_names();

/// The preset's machine file.
std::optional<std::string_view> preset_text(std::string_view name);

/// Likewise for the values of `memory.preset`.
std::vector<std::string_view> memory_preset_names();
std::optional<std::string_view> memory_preset_text(std::string_view name);

/// The values of the keys that a machine file need not set.
std::string_view defaults_text();

}  // namespace sf95c
