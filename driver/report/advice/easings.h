#pragma once

// The ways to ease a machine, which the advice estimates and --explain tries.

#include <optional>
#include <string>
#include <vector>

#include "core/machine/machine_file.h"

namespace sf95c::report {

struct Easing {
  std::string resource;
  std::vector<Override> settings;
};

/// Each resource that could be larger or faster. None is a clock. Some would need the program compiled again,
/// and are left out if its code is fixed.
std::vector<Easing> easings_of(const Machine& machine, bool is_code_fixed);

/// Nothing if there can be no such machine.
std::optional<Machine> eased(Machine machine, const std::vector<Override>& settings);

}  // namespace sf95c::report
