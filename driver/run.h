#pragma once

// One program, on one machine, under one set of options. Jobs may run on threads.

#include <memory>
#include <vector>

#include "driver/flop_count.h"
#include "driver/options.h"
#include "driver/pipeline.h"
#include "driver/report/result.h"
#include "imagine_sim/simulate.h"

namespace sf95c::driver {

/// What --explain needs beyond the job.
struct Explaining {
  std::string machine;  ///< As --machine names it.
  std::int64_t threads = 1;
};

struct Job {
  std::vector<ir::SourceFile> sources;  ///< Fortran, or one .stream program.
  Machine machine;
  report::RunOptions options;
  std::optional<ir::Program> translated;  ///< If the front end has already read the sources.
  bool is_isolated = false;               ///< The files that it writes are its own, and go when it ends.
  std::function<void(const sim::Environment&)> keep_files;  ///< If so, called before they go.
  sim::Environment::FileWatchers file_watchers;
  std::vector<sim::Observer*> recorders;  ///< Of the run that counts.
  std::vector<sim::Observer*> watchers;   ///< Of those that check it and count its operations too.
  std::optional<Explaining> explaining;
  std::shared_ptr<FlopCount> flop_count = std::make_shared<FlopCount>();
  std::shared_ptr<SharedWork> shared_work = std::make_shared<SharedWork>();
};

/// What the options ask of the compiler.
CompileOptions compile_options(const report::RunOptions& options);

/// Throws `Failure` if the machine is at fault.
Machine resolve_machine(const Options& options);

/// Those that the options ask for.
void show_diagnostics(const ir::Diagnostics& diagnostics, const std::vector<ir::SourceFile>& sources,
                      const Options& options, std::ostream& error);

/// Compiles the sources, or loads the .stream program. Throws `Failure` if the latter is at fault.
Compilation build(Job& job, CompileOptions options, ir::Diagnostics& diagnostics);

/// Simulates the job's program, and then checks and explains it if asked. Throws `Failure` if it or the check
/// fails.
report::Result run(const Job& job, const isa::Program& program, const sim::Console& console, const Log& log);

}  // namespace sf95c::driver
