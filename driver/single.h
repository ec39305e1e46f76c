#pragma once

#include "driver/failure.h"
#include "driver/outputs.h"
#include "driver/run.h"

namespace sf95c::driver {

/// A command without --sweep: compiles the job, runs it if asked, and writes all that the options name.
Exit compile_and_run(Job job, const Options& options, OutputGuard& guard, const sim::Console& console,
                     const Log& log);

}  // namespace sf95c::driver
