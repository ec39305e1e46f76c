#pragma once

#include "driver/outputs.h"
#include "imagine_sim/simulate.h"

namespace sf95c::driver {

/// A command with --sweep: compiles and simulates its points on threads, writes each as it finishes, and sums
/// them up.
Exit sweep(const Options& options, OutputGuard& guard, const sim::Console& console);

}  // namespace sf95c::driver
