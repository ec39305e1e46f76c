#pragma once

// One program, on one machine, under one set of options. Nothing is shared, so jobs may run on threads.

#include <vector>

#include "driver/log.h"
#include "driver/pipeline.h"
#include "imagine_sim/simulate.h"
#include "report/result.h"

namespace sf95c::driver {

struct Job {
  std::vector<ir::SourceFile> sources;  ///< Fortran, or one .stream program.
  Machine machine;
  report::RunOptions options;
  std::optional<ir::Program> translated;  ///< If the front end has already read the sources.
  bool is_isolated = false;               ///< The files that it writes are its own, and go when it ends.
};

/// What the job's options ask of the compiler.
CompileOptions compile_options(const Job& job);

/// Compiles the sources, or loads the .stream program. Throws `Failure` if the latter is at fault.
Compilation build(Job& job, const CompileOptions& options, ir::Diagnostics& diagnostics);

/// Simulates the job's program, and then checks it if the options say so. Throws `Failure` if either fails.
report::Result run(const Job& job, const isa::Program& program, const sim::Console& console, const Log& log);

}  // namespace sf95c::driver
