#include "driver/single.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "backend/kernel_sched/grid.h"
#include "core/isa/text.h"
#include "driver/files.h"
#include "driver/interruption.h"
#include "driver/progress.h"
#include "driver/report/json.h"
#include "driver/report/page/page.h"
#include "driver/report/sweep/layout.h"
#include "driver/report/text.h"
#include "driver/report/traces.h"

namespace sf95c::driver {
namespace {

std::string stage_text(Stage stage, const Compilation& compilation, const Machine& machine) {
  if (stage == Stage::ir) return compilation.ir_dump;
  if (stage == Stage::dc) return compilation.dc_dump;
  if (stage == Stage::plan) return compilation.plan_dump;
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

void write_output(const std::string& text, const std::string& name, const Options& options,
                  const sim::Console& console) {
  save_study(name, options, console.error);
  deliver(text, name, console.output);
}

void write_program(const isa::Program& program, const Options& options, const sim::Console& console) {
  const Stopwatch writing;
  write_output(isa::to_text(program), options.program_file.value(), options, console);
  Log(console.error, options.verbosity).phase("write", writing.seconds());
}

/// Only the run can show that the file of -o is none of the program's own.
bool writes_program_late(const Options& options) {
  return options.simulate && options.program_file && *options.program_file != standard_output;
}

/// A trace of a run that fails or is interrupted is completed too, since it shows why.
class Traces : public sim::Observer {
 public:
  Traces(const Options& options, const isa::Program& program, Job& job, std::ostream& output) {
    const auto open = [&](const std::string& name, std::optional<OutputFile>& file) -> std::ostream& {
      return name == standard_output ? output : file.emplace(name).stream();
    };
    if (options.trace_file)
      job.recorders.push_back(&events_.emplace(open(*options.trace_file, files_[0]), program, job.machine));
    if (options.dram_trace_file)
      job.recorders.push_back(&dram_.emplace(open(*options.dram_trace_file, files_[1])));
    if (events_ || dram_) job.watchers.insert(job.watchers.end(), {this, &interruption_.emplace()});
  }

  /// A full disk ends the run at once.
  void time_passes(Cycles /*now*/) override {
    for (const std::optional<OutputFile>& file : files_) {
      if (file) file->check();
    }
  }

  void complete() {
    if (events_) events_->finish();
    for (std::optional<OutputFile>& file : files_) {
      if (file) file->complete();
    }
  }

 private:
  std::array<std::optional<OutputFile>, 2> files_;
  std::optional<report::EventTrace> events_;
  std::optional<report::DramTrace> dram_;
  std::optional<Interruption> interruption_;
};

/// 0 unless every region has a whole prediction, and the program runs to its end.
Cycles expected_cycles(const isa::Program& program, const Options& options) {
  Cycles sum = 0;
  for (const isa::Region& region : program.regions) {
    if (!region.predicted_cycles || !region.step_rates.empty() || options.run.measure_count) return 0;
    sum += *region.predicted_cycles;
  }
  return sum;
}

/// If a file has standard output, the program's own is captured, and comes before the error if the run fails.
report::Result run_watched(Job job, const isa::Program& program, const Options& options,
                           const sim::Console& console) {
  std::ostringstream captured;
  StatusLine status(console.error, options.verbosity);
  StatusLine::Passage to_output(status, console.output);
  StatusLine::Passage to_error(status, console.error);
  std::ostream output(options.takes_standard_output() ? static_cast<std::streambuf*>(captured.rdbuf())
                                                      : &to_output);
  std::ostream error(&to_error);
  RunProgress progress(status, expected_cycles(program, options));
  job.watchers.push_back(&progress);
  Traces traces(options, program, job, console.output);

  std::optional<report::Result> result;
  std::exception_ptr fault;
  try {
    result = run(job, program, {console.input, output, error}, Log(error, options.verbosity));
  } catch (const Clash&) {
    status.clear();
    throw;
  } catch (...) {
    fault = std::current_exception();
  }
  status.clear();
  console.output.setstate(output.rdstate());
  if (writes_program_late(options)) write_program(program, options, console);
  for (const std::optional<std::string>& file : {options.trace_file, options.dram_trace_file}) {
    if (file) save_study(*file, options, console.error);
  }
  traces.complete();
  if (!result) console.error << captured.str();
  if (Interruption::has_come()) {
    console.output.flush();
    Log(console.error, options.verbosity).note("interrupted; the trace ends here");
    Interruption::end_process();
  }
  if (!result) std::rethrow_exception(fault);
  if (options.takes_standard_output()) result->output = captured.str();
  return *result;
}

Exit simulate_and_report(Job job, const report::Compiled& compiled, const Options& options,
                         const sim::Console& console) {
  report::History history(compiled.program);
  if (options.html_file) job.recorders.push_back(&history);
  const report::Result result = run_watched(std::move(job), compiled.program, options, console);
  if (options.json_file) write_output(report::to_json(result), *options.json_file, options, console);
  if (options.csv_file) {
    const report::Verdict verdict{result.stop_code == 0 ? report::Status::ok : report::Status::failed, "",
                                  result};
    write_output(report::csv_layout({}).whole({report::make_point({}, verdict, "")}), *options.csv_file,
                 options, console);
  }
  if (options.html_file)
    write_output(report::run_page(result, compiled, history), *options.html_file, options, console);
  console.output.flush();
  if (options.verbosity != Verbosity::quiet) console.error << "\n" << report::to_text(result);
  return result.stop_code == 0 ? Exit::done : Exit::failed_run;
}

}  // namespace

Exit compile_and_run(Job job, const Options& options, OutputGuard& guard, const sim::Console& console,
                     const Log& log) {
  CompileOptions wanted = compile_options(job.options);
  wanted.keeps_matrices = options.html_file.has_value();
  wanted.dump_ir = std::ranges::count(options.emit, Stage::ir) > 0;
  wanted.dump_dc = std::ranges::count(options.emit, Stage::dc) > 0;
  wanted.dump_plan = std::ranges::count(options.emit, Stage::plan) > 0;
  if (options.verbosity == Verbosity::search) wanted.log = {console.error, job.sources};
  ir::Diagnostics diagnostics;
  const Stopwatch compiling;
  const Compilation compilation = build(job, wanted, diagnostics);
  log.phase("compile", compiling.seconds());
  show_diagnostics(diagnostics, job.sources, options, console.error);
  for (const Stage stage : options.emit) console.output << stage_text(stage, compilation, job.machine);
  if (!compilation.program) return Exit::bad_input;

  guard.spare(job.sources);
  for (const isa::Data& data : compilation.program->data) guard.spare_if_named(data.initial);
  job.file_watchers.on_use = [&guard](const std::string& name) { guard.spare(name); };
  if (options.program_file && !writes_program_late(options))
    write_program(*compilation.program, options, console);
  if (!options.simulate) return Exit::done;
  return simulate_and_report(
      job, {*compilation.program, job.sources, diagnostics.sorted(), compilation.matrices}, options, console);
}

}  // namespace sf95c::driver
