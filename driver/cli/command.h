#pragma once

#include <string>
#include <vector>

#include "imagine_sim/simulate.h"

namespace sf95c::driver {

/// Does all that `sf95c ARGUMENTS` does, and returns its exit status.
int run_command(const std::vector<std::string>& arguments, const sim::Console& console);

}  // namespace sf95c::driver
