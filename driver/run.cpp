#include "driver/run.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "driver/failure.h"
#include "driver/options.h"
#include "driver/recording.h"
#include "driver/stream_input.h"
#include "imagine_sim/run_error.h"
#include "machine/words.h"

namespace sf95c::driver {
namespace {

bool is_compiled(const Job& job) {
  return is_stream_file(job.sources.front().name);
}

/// A program that cannot fit is bad input, and not a failed run.
void require_room(const isa::Program& program, const Machine& machine) {
  try {
    sim::require_room(program, machine);
  } catch (const sim::RunError& error) {
    throw failure(Exit::bad_input, error.what());
  }
}

sim::Outcome simulate(const Job& job, const isa::Program& program, std::optional<Cycles> max_cycles,
                      const sim::Console& console) {
  const sim::Settings settings{
      .engine = job.options.engine, .max_cycles = max_cycles, .check_streams = is_compiled(job)};
  try {
    return sim::simulate(program, job.machine, settings, console);
  } catch (const sim::RunError& error) {
    throw Failure(Exit::failed_run,
                  error_text(error.what(), source_place(program, error.place), job.sources));
  } catch (const std::bad_alloc&) {
    throw failure(Exit::failed_run, fmt::format("this computer has no room to simulate {} of memory\n"
                                                "lower memory.size, or raise the limit of ulimit -v",
                                                format_size(job.machine.memory_bytes())));
  }
}

report::Result measure(const Job& job, const isa::Program& program, const sim::Console& console,
                       const Log& log) {
  const Stopwatch stopwatch;
  const sim::Outcome outcome = simulate(job, program, job.options.max_cycles, console);
  const double seconds = stopwatch.seconds();
  console.output.flush();
  log.phase("simulate", seconds);
  report::Result result = report::make_result(program, job.machine, job.options, outcome);
  result.wall_seconds = seconds;
  return result;
}

/// Runs a version of the program that compares each streamed loop with the host. It takes far more cycles
/// than the measured run, which is known to end, so it has no limit.
void check(const Job& job, const std::string& given, const std::string& printed, int stop_code) {
  CompileOptions options = compile_options(job);
  options.check = true;
  ir::Diagnostics diagnostics;
  const Compilation checking = build(job, options, diagnostics);
  if (!checking.program) throw std::logic_error("the program compiles, but not under --check");

  std::istringstream input(given);
  std::ostringstream output;
  std::ostringstream ignored;
  const sim::Outcome outcome = simulate(job, *checking.program, std::nullopt, {input, output, ignored});
  const std::string again = output.str();
  if (again == printed && outcome.stop_code == stop_code) return;
  const auto line = 1 + std::count(printed.begin(), std::ranges::mismatch(printed, again).in1, '\n');
  throw failure(Exit::failed_run,
                fmt::format("check failed: a second run differs from the first, from line {} of the output\n"
                            "if the program reads no variable before setting it, the fault is in sf95c",
                            line));
}

}  // namespace

CompileOptions compile_options(const Job& job) {
  CompileOptions options{
      .direct = job.options.direct, .strict_fp = job.options.strict_fp, .strip_size = job.options.strip_size};
  options.strategy = strips::strategy_named(job.options.strip_strategy);
  for (const std::string& name : job.options.disabled) options.passes.disable(name);
  return options;
}

Compilation build(const Job& job, const CompileOptions& options, ir::Diagnostics& diagnostics) {
  if (job.translated) return compile_translated(*job.translated, job.machine, options, diagnostics);
  if (!is_compiled(job)) return compile(job.sources, job.machine, options, diagnostics);
  if (options.direct || options.strict_fp || options.strip_size ||
      options.strategy != strips::Strategy::optimal || !job.options.disabled.empty()) {
    diagnostics.add(
        {.severity = ir::Severity::warning,
         .message =
             "--direct, --disable, --strict-fp and the --strip options do not change a compiled program",
         .notes = {"give them when compiling the Fortran source"}});
  }
  return {load_stream_program(job.sources.front(), job.machine)};
}

report::Result run(const Job& job, const isa::Program& program, const sim::Console& console, const Log& log) {
  require_room(program, job.machine);
  if (!job.options.check) return measure(job, program, console, log);

  InputRecorder given(*console.input.rdbuf());
  OutputRecorder printed(*console.output.rdbuf());
  std::istream input(&given);
  std::ostream output(&printed);
  input.tie(&output);
  report::Result result = measure(job, program, {input, output, console.error}, log);
  console.output.setstate(output.rdstate());

  const Stopwatch stopwatch;
  check(job, given.text(), printed.text(), result.stop_code);
  log.phase("check", stopwatch.seconds());
  log.note(report::hottest(result.kernels) != nullptr
               ? "check passed: every streamed loop agrees with the host"
               : "check passed, with nothing to compare: no loop was streamed");
  return result;
}

}  // namespace sf95c::driver
