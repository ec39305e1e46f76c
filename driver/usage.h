#pragma once

#include "driver/options.h"

namespace sf95c::driver {

/// Throws `Failure` if the options do not go together, or with the files.
void check_usage(const Options& options);

}  // namespace sf95c::driver
