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

}  // namespace sf95c
