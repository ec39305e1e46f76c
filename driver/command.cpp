#include "driver/command.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "driver/failure.h"
#include "driver/files.h"
#include "driver/options.h"
#include "driver/run.h"
#include "driver/sweep.h"
#include "isa/text.h"
#include "kernel_sched/grid.h"
#include "machine/machine_error.h"
#include "report/json.h"
#include "report/text.h"
#include "sf95/front_end.h"
#include "validation/validate.h"

namespace sf95c::driver {
namespace {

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

void check_outputs(const Options& options) {
  std::vector<std::string> used = options.run.files;
  if (std::filesystem::path(options.machine).has_extension()) used.push_back(options.machine);
  for (const auto& [key, values] : options.sweeps) {
    if (key == "machine") used.insert(used.end(), values.begin(), values.end());
  }
  for (const std::optional<std::string>& file : {options.program_file, options.json_file, options.csv_file}) {
    if (!file || *file == standard_output) continue;
    check_output(*file, used);
    used.push_back(*file);
  }
}

void deliver(const std::string& text, const std::string& file, const sim::Console& console) {
  if (file == standard_output) {
    console.output << text;
  } else {
    write_file(file, text);
  }
}

void show_diagnostics(const ir::Diagnostics& diagnostics, const Job& job, const Options& options,
                      std::ostream& error) {
  for (const ir::Diagnostic& each : diagnostics.sorted()) {
    if (each.severity == ir::Severity::remark && !options.remarks) continue;
    if (each.severity == ir::Severity::warning && options.verbosity == Verbosity::quiet) continue;
    error << ir::render(each, job.sources);
  }
}

std::string stage_text(Stage stage, const Compilation& compilation, const Machine& machine) {
  if (stage == Stage::ir) return compilation.ir_dump;
  if (stage == Stage::dc) return compilation.dc_dump;
  if (!compilation.program) return "";
  if (stage == Stage::stream) return isa::to_text(*compilation.program);
  if (compilation.program->kernels.empty()) return "The program has no kernels; --remarks says why.\n";
  std::string text;
  for (const isa::Kernel& kernel : compilation.program->kernels) {
    if (!text.empty()) text += "\n";
    if (stage == Stage::schedule) {
      text += sched::draw_schedule(kernel, machine);
    } else if (kernel.graph) {
      text += isa::graph_to_text(kernel);
    } else {
      text += fmt::format("Kernel {} is given as microcode; --emit schedule draws it.\n", kernel.name);
    }
  }
  return text;
}

/// Prints the messages and the stages asked for. Nothing if the source has errors.
std::optional<isa::Program> compile_and_show(Job& job, const Options& options, const sim::Console& console,
                                             const Log& log) {
  CompileOptions wanted = compile_options(job);
  wanted.dump_ir = std::ranges::count(options.emit, Stage::ir) > 0;
  wanted.dump_dc = std::ranges::count(options.emit, Stage::dc) > 0;
  ir::Diagnostics diagnostics;
  const Stopwatch stopwatch;
  Compilation compilation = build(job, wanted, diagnostics);
  log.phase("compile", stopwatch.seconds());
  show_diagnostics(diagnostics, job, options, console.error);
  for (const Stage stage : options.emit) console.output << stage_text(stage, compilation, job.machine);
  return std::move(compilation.program);
}

bool is_output_taken(const Options& options) {
  return options.json_file == standard_output || options.csv_file == standard_output;
}

/// Keeps standard output for the JSON or CSV. If the run fails there is none, and the output goes before the
/// error.
report::Result run_captured(const Job& job, const isa::Program& program, const sim::Console& console,
                            const Log& log) {
  std::ostringstream output;
  try {
    report::Result result = run(job, program, {console.input, output, console.error}, log);
    result.output = output.str();
    return result;
  } catch (const Failure&) {
    console.error << output.str();
    throw;
  }
}

Exit simulate_and_report(const Job& job, const isa::Program& program, const Options& options,
                         const sim::Console& console, const Log& log) {
  const bool captured = is_output_taken(options);
  const report::Result result =
      captured ? run_captured(job, program, console, log) : run(job, program, console, log);
  if (options.json_file) deliver(report::to_json(result), *options.json_file, console);
  if (options.csv_file) {
    const auto status = result.stop_code == 0 ? report::Point::Status::ok : report::Point::Status::failed;
    deliver(report::to_csv({{.status = status, .result = result}}), *options.csv_file, console);
  }
  console.output.flush();
  if (options.verbosity != Verbosity::quiet) console.error << "\n" << report::to_text(result);
  return result.stop_code == 0 ? Exit::done : Exit::failed_run;
}

/// The front end's work is the same at every point, and so are its messages.
Exit sweep_and_report(Job job, const Options& options, const sim::Console& console) {
  if (!is_stream_file(job.sources.front().name)) {
    ir::Diagnostics diagnostics;
    job.translated = sf95::translate(job.sources, diagnostics, options.run.source);
    show_diagnostics(diagnostics, job, options, console.error);
    if (!job.translated) return Exit::bad_input;
  }
  const std::vector<report::Point> points = sweep(job, options, console.input);
  if (options.json_file) deliver(report::to_json(points), *options.json_file, console);
  if (options.csv_file) deliver(report::to_csv(points), *options.csv_file, console);
  const bool has_file = options.json_file || options.csv_file;
  if (!is_output_taken(options) && !(has_file && options.verbosity == Verbosity::quiet))
    console.output << report::to_table(points);
  const auto count = [&](report::Point::Status status) {
    return std::ranges::count(points, status, &report::Point::status);
  };
  return count(report::Point::Status::failed) > 0 ? Exit::failed_run : Exit::done;
}

Exit obey(const Options& options, const sim::Console& console) {
  const Log log(console.error, options.verbosity);
  const Stopwatch reading;
  Job job{.machine = resolve_machine(options), .options = options.run};
  for (const std::string& file : options.run.files) job.sources.push_back(read_file(file));
  check_outputs(options);
  log.phase("read", reading.seconds());

  if (options.print_machine) console.output << to_toml(job.machine);
  if (options.list_passes) {
    for (const auto& [name, family, effect] : xform::pass_names())
      console.output << fmt::format("{:18} {:11} {}\n", name, family, effect);
  }
  if (options.validate && !validation::validate(job.machine, console.output)) return Exit::failed_run;
  if (job.sources.empty()) return Exit::done;
  if (!options.sweeps.empty()) return sweep_and_report(std::move(job), options, console);

  const std::optional<isa::Program> program = compile_and_show(job, options, console, log);
  if (!program) return Exit::bad_input;
  if (options.program_file) {
    const Stopwatch writing;
    deliver(isa::to_text(*program), *options.program_file, console);
    log.phase("write", writing.seconds());
  }
  return options.simulate ? simulate_and_report(job, *program, options, console, log) : Exit::done;
}

}  // namespace

int run_command(const std::vector<std::string>& arguments, const sim::Console& console) {
  const auto fail = [&](Exit status, const std::string& text) {
    if (console.output) console.output.flush();
    console.error << text;
    return static_cast<int>(status);
  };
  try {
    const std::optional<Options> options = parse_options(arguments, console.output);
    const Exit status = options ? obey(*options, console) : Exit::done;
    if (!console.output.flush()) throw failure(Exit::bad_input, "cannot write to standard output");
    return static_cast<int>(status);
  } catch (const Failure& error) {
    return fail(error.status, error.what());
  } catch (const std::exception& error) {
    return fail(Exit::our_fault, internal_fault_text(error.what(), arguments));
  } catch (...) {
    return fail(Exit::our_fault, internal_fault_text("an exception of unknown type", arguments));
  }
}

}  // namespace sf95c::driver
