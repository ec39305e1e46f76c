#pragma once

#include "driver/failure.h"
#include "driver/options.h"

namespace sf95c::driver {

/// A command with --sweep: compiles and simulates its points on threads, writes each as it finishes, and sums
/// them up.
Exit sweep(const Options& options, const sim::Console& console);

}  // namespace sf95c::driver
