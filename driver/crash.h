#pragma once

#include <string>
#include <vector>

namespace sf95c::driver {

/// From now on, a fault that no exception reports still ends the process with a message and the right status.
void report_crashes(const std::vector<std::string>& arguments);

}  // namespace sf95c::driver
