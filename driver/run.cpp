#include "driver/run.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "core/machine/machine_error.h"
#include "core/machine/words.h"
#include "driver/explain.h"
#include "driver/failure.h"
#include "driver/files.h"
#include "driver/options.h"
#include "driver/recording.h"
#include "driver/report/advice/advice.h"
#include "driver/stream_input.h"
#include "imagine_sim/host/io/buffers.h"
#include "imagine_sim/run_error.h"

namespace sf95c::driver {
namespace {

bool is_compiled(const Job& job) {
  return is_stream_file(job.sources.front().name);
}

bool runs_again(const Job& job, const isa::Program& program) {
  return job.options.check || job.explaining || counting_replays(program);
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
                      const sim::Console& console, sim::Environment& environment,
                      sim::Observer* own = nullptr) {
  sim::Settings settings{.engine = job.options.engine,
                         .max_cycles = max_cycles,
                         .environment = &environment,
                         .check_streams = is_compiled(job),
                         .observers = job.recorders};
  std::ranges::copy(job.watchers, std::back_inserter(settings.observers));
  if (own != nullptr) settings.observers.push_back(own);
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
                       sim::Environment& environment, const Log& log) {
  const Stopwatch stopwatch;
  report::Traffic traffic(job.machine, program.loops.size());
  const sim::Outcome outcome = simulate(job, program, job.options.max_cycles, console, environment, &traffic);
  const double seconds = stopwatch.seconds();
  console.output.flush();
  log.phase("simulate", seconds);
  if (outcome.measured && outcome.measured->entries == 0) {
    throw failure(Exit::failed_run,
                  fmt::format("the program has ended without reaching {}\nname a part that it runs",
                              job.options.measure.value_or("the part to measure")));
  }
  report::Result result = report::make_result(program, job.machine, job.options, outcome);
  result.wall_seconds = seconds;
  const Stopwatch advising;
  const auto schedule = [&](const isa::KernelGraph& graph, const Machine& machine) {
    const dc::Result<isa::Microcode> code = job.shared_work->kernels(machine)->of(graph, 0, machine);
    return code ? std::optional(*code) : std::nullopt;
  };
  result.advice = report::advise(program, result, traffic, is_compiled(job), schedule);
  log.phase("advise", advising.seconds());
  return result;
}

/// From the same sources, which it must compile again.
Job another(Job job) {
  job.recorders.clear();
  if (!job.translated) job.sources.resize(job.options.files.size());  // less those that they include
  return job;
}

/// The job with more settings, on the input, the files and the readings of the clock that its first run had.
std::optional<report::Result> experiment(Job job, const std::vector<Override>& settings,
                                         const std::string& machine, const sim::Environment& environment,
                                         const std::string& given) {
  job.watchers.clear();
  std::ranges::copy(settings, std::back_inserter(job.options.overrides));
  std::istringstream input(given);
  std::ostringstream ignored;
  sim::Environment replayed = environment.replay();
  try {
    job.machine = load_machine(machine, job.options.overrides);
    ir::Diagnostics diagnostics;
    const std::optional<isa::Program> program = build(job, compile_options(job.options), diagnostics).program;
    if (!program) return std::nullopt;
    return report::make_result(
        *program, job.machine, job.options,
        simulate(job, *program, job.options.max_cycles, {input, ignored, ignored}, replayed));
  } catch (const MachineError&) {
    return std::nullopt;
  } catch (const Failure&) {
    return std::nullopt;
  }
}

/// Runs a version of the program that compares each streamed loop with the host. It takes far more cycles
/// than the measured run, which is known to end, so it has no limit.
void check(Job job, const sim::Environment& environment, const std::string& given, const std::string& printed,
           int stop_code) {
  CompileOptions options = compile_options(job.options);
  options.check = true;
  ir::Diagnostics diagnostics;
  const Compilation checking = build(job, options, diagnostics);
  if (!checking.program) throw std::logic_error("the program compiles, but not under --check");

  std::istringstream input(given);
  std::ostringstream output;
  std::ostringstream ignored;
  sim::Environment replayed = environment.replay();
  const sim::Outcome outcome =
      simulate(job, *checking.program, std::nullopt, {input, output, ignored}, replayed);
  const std::string again = output.str();
  if (again == printed && outcome.stop_code == stop_code) return;
  const auto line = 1 + std::count(printed.begin(), std::ranges::mismatch(printed, again).in1, '\n');
  throw failure(Exit::failed_run,
                fmt::format("check failed: a second run differs from the first, from line {} of the output\n"
                            "if the program reads no variable before setting it, the fault is in sf95c",
                            line));
}

/// The time that this takes is part of the simulation's.
void count_flops(const Job& job, const isa::Program& program, const sim::Environment& environment,
                 const std::string& given, report::Result& result, const Log& log) {
  if (program.counting.empty()) return;
  const Stopwatch stopwatch;
  try {
    const Cycles cycles = result.measured ? result.measured->whole_cycles : result.cycles();
    result.counted_flops = job.flop_count->after({job.machine, environment, given, job.watchers, cycles},
                                                 program.counting.front());
  } catch (const sim::RunError& error) {
    log.note(
        fmt::format("warning: the source's operations could not be counted, so gflops is of those executed\n"
                    "  in source order, {}",
                    error.what()));
  }
  log.phase("count", stopwatch.seconds());
  result.wall_seconds += stopwatch.seconds();
}

report::Result measure_and_check(const Job& job, const isa::Program& program, const sim::Console& console,
                                 sim::Environment& environment, const Log& log) {
  sim::io::RememberedInput given(*console.input.rdbuf());
  OutputRecorder printed(*console.output.rdbuf());
  std::istream input(&given);
  std::ostream output(&printed);
  report::Result result = measure(job, program,
                                  {runs_again(job, program) ? input : console.input,
                                   job.options.check ? output : console.output, console.error},
                                  environment, log);
  console.output.setstate(output.rdstate());
  count_flops(job, program, environment, given.text(), result, log);
  if (const std::optional<Explaining>& explaining = job.explaining) {
    const Stopwatch stopwatch;
    explain(result, is_compiled(job), explaining->threads, [&](const std::vector<Override>& settings) {
      return experiment(another(job), settings, explaining->machine, environment, given.text());
    });
    log.phase("explain", stopwatch.seconds());
  }
  if (!job.options.check) return result;

  const Stopwatch stopwatch;
  check(another(job), environment, given.text(), printed.text(), result.stop_code);
  log.phase("check", stopwatch.seconds());
  log.note(report::hottest(result.kernels) != nullptr
               ? "check passed: every streamed loop agrees with the host"
               : "check passed, with nothing to compare: no loop was streamed");
  return result;
}

}  // namespace

CompileOptions compile_options(const report::RunOptions& options) {
  CompileOptions wanted{.source = options.source,
                        .direct = options.direct,
                        .host_only = std::ranges::count(options.disabled, "streams") > 0,
                        .strict_fp = options.strict_fp,
                        .strip_size = options.strip_size,
                        .strategy = strips::strategy_named(options.strip_strategy),
                        .measure = {options.measure.value_or(""), options.measure_count.value_or(0)}};
  for (const std::string& name : options.disabled) wanted.passes.disable(name);
  return wanted;
}

Machine resolve_machine(const Options& options) {
  try {
    return load_machine(options.machine, options.run.overrides);
  } catch (const MachineError& error) {
    const MachineError::Place& at = error.place;
    std::vector<ir::SourceFile> sources;
    if (at.line > 0 && std::filesystem::is_regular_file(at.file)) sources.push_back(read_file(at.file));
    throw Failure(Exit::bad_input, error_text(error.what(), {at.file, at.line, at.column}, sources));
  }
}

void show_diagnostics(const ir::Diagnostics& diagnostics, const std::vector<ir::SourceFile>& sources,
                      const Options& options, std::ostream& error) {
  for (const ir::Diagnostic& each : diagnostics.sorted()) {
    if (each.severity == ir::Severity::remark && !options.remarks) continue;
    if (each.severity == ir::Severity::warning && options.verbosity == Verbosity::quiet) continue;
    error << ir::render(each, sources);
  }
}

Compilation build(Job& job, CompileOptions options, ir::Diagnostics& diagnostics) {
  options.shared = job.shared_work;
  if (job.translated) return compile_translated(*job.translated, job.machine, options, diagnostics);
  if (!is_compiled(job)) return compile(job.sources, job.machine, options, diagnostics);
  if (options.direct || options.strict_fp || options.strip_size ||
      options.strategy != strips::Strategy::optimal || !job.options.disabled.empty() ||
      options.source != sf95::Options{}) {
    diagnostics.add(
        {.severity = ir::Severity::warning,
         .message = "the options for the source and for compiling do not change a compiled program",
         .notes = {"give them when compiling the Fortran source"}});
  }
  return {load_stream_program(job.sources.front(), job.machine)};
}

report::Result run(const Job& job, const isa::Program& program, const sim::Console& console, const Log& log) {
  require_room(program, job.machine);
  using Use = sim::Environment::Use;
  std::vector<std::string> arguments = job.options.arguments;
  arguments.insert(arguments.begin(), std::filesystem::path(job.sources.front().name).stem());
  sim::Environment environment(std::move(arguments), job.is_isolated            ? Use::isolated
                                                     : runs_again(job, program) ? Use::repeatable
                                                                                : Use::once);
  environment.watchers = job.file_watchers;
  report::Result result;
  try {
    result = measure_and_check(job, program, console, environment, log);
  } catch (const Failure&) {
    if (job.keep_files) job.keep_files(environment);
    throw;
  }
  if (job.keep_files) job.keep_files(environment);
  return result;
}

}  // namespace sf95c::driver
