#include "driver/sweep/study.h"

#include <fmt/ranges.h>

#include <sstream>

#include "core/machine/machine_error.h"
#include "core/machine/machine_sources.h"
#include "driver/sweep/data_files.h"
#include "driver/sweep/kept_output.h"

namespace sf95c::driver {
namespace {

using report::Status;

/// A message as it is printed, on one line and without the quoted source.
std::string one_line(const std::string& message) {
  constexpr std::string_view ours = "sf95c: error: ";
  std::vector<std::string> parts;
  std::istringstream lines(message.starts_with(ours) ? message.substr(ours.size()) : message);
  for (std::string line; std::getline(lines >> std::ws, line);) {
    if (line.find_first_not_of("0123456789 ") != line.find('|')) parts.push_back(line);
  }
  return fmt::to_string(fmt::join(parts, "; "));
}

std::string messages_of(const ir::Diagnostics& diagnostics, const Job& job) {
  std::string text;
  for (const ir::Diagnostic& each : diagnostics.sorted()) {
    if (each.severity != ir::Severity::remark) text += ir::render(each, job.sources);
  }
  return one_line(text);
}

report::Verdict judge(Job job, const Options& options, const Translation& translation,
                      const sim::Console& console) {
  job.sources = translation.sources;
  job.translated = translation.program;
  if (translation.diagnostics.has_errors())
    return {Status::failed, messages_of(translation.diagnostics, job)};
  try {
    job.machine = load_machine(options.machine, options.run.overrides);
    ir::Diagnostics diagnostics;
    const Compilation compilation = build(job, compile_options(job.options), diagnostics);
    if (!compilation.program || compilation.lacks_srf)
      return {Status::infeasible, messages_of(diagnostics, job)};
    report::Result result = run(job, *compilation.program, console, Log(console.error, Verbosity::quiet));
    if (result.stop_code == 0) return {Status::ok, messages_of(diagnostics, job), std::move(result)};
    return {Status::failed, fmt::format("it stops with code {}", result.stop_code), result};
  } catch (const MachineError& error) {
    return {Status::infeasible, one_line(error.what())};
  } catch (const Clash&) {
    throw;
  } catch (const Failure& error) {
    return {error.status == Exit::bad_input ? Status::infeasible : Status::failed, one_line(error.what())};
  } catch (const std::exception& error) {
    return {Status::failed, fmt::format("internal error of sf95c: {}", error.what())};
  }
}

}  // namespace

Study::Study(Options options, OutputGuard& guard, std::istream& input)
    : options_(std::move(options)),
      guard_(guard),
      options_checksum_(report::checksum_of(options_.run)),
      input_(input) {
  options_.sweeps.clear();
}

Options Study::options_at(const std::vector<Override>& settings) const {
  Options own = options_;
  for (const Override& setting : settings) apply_swept(setting, own);
  return own;
}

std::shared_ptr<const Translation> Study::translation(const std::vector<Override>& settings) {
  return translations_.of(options_at(settings).run);
}

std::shared_ptr<FlopCount> Study::flop_count(const report::RunOptions& options) {
  const std::vector key = {options.files, options.source.definitions, options.source.parameters,
                           options.arguments};
  const std::scoped_lock lock(mutex_);
  return flop_counts_.try_emplace(key, std::make_shared<FlopCount>()).first->second;
}

std::map<std::string, std::string> Study::design(const std::vector<Override>& settings) const {
  std::map<std::string, std::string> cells;
  for (const auto& [key, value] : settings) cells[key] = value;
  const Options own = options_at(settings);
  try {
    cells.merge(report::design_cells(load_machine(own.machine, own.run.overrides)));
  } catch (const MachineError&) {
    return cells;  // its row will say why
  }
  return cells;
}

report::Origin Study::origin(const std::vector<Override>& settings, bool reads_input) {
  report::Origin origin{.program = translation(settings)->checksum,
                        .options = options_checksum_,
                        .input = reads_input ? report::checksum_of_texts({input_.text()}) : 0};
  const std::string machine = options_at(settings).machine;
  try {
    origin.machine = report::checksum_of(load_machine(machine, options_.run.overrides));
  } catch (const MachineError&) {  // the swept keys may yet make it possible
    std::vector<std::string> texts = machine_sources(machine).settings;
    for (const auto& [key, value] : options_.run.overrides) texts.insert(texts.end(), {key, value});
    origin.machine = report::checksum_of_texts({texts.begin(), texts.end()});
  }
  return origin;
}

/// The first release had no prices, and told a machine that cannot exist by its name alone.
bool Study::is_machine_of(const report::Origin& theirs, const std::vector<Override>& settings) {
  if (theirs.machine == origin(settings, false).machine) return true;
  const std::string machine = options_at(settings).machine;
  try {
    return theirs.machine == report::unpriced_checksum_of(load_machine(machine, options_.run.overrides));
  } catch (const MachineError&) {
    return theirs.machine == report::checksum_of_texts({machine});
  }
}

report::Point Study::run(const std::vector<Override>& settings, const std::vector<sim::Observer*>& watchers) {
  const Options own = options_at(settings);
  std::string data_files;
  Job job{.options = own.run,
          .is_isolated = true,
          .file_watchers = {.on_use = [this](const std::string& name) { guard_.spare(name); },
                            .on_input = [&](const std::string& name) { add_data_file(name, data_files); }},
          .watchers = watchers,
          .flop_count = flop_count(own.run),
          .shared_work = shared_work_};
  std::optional<KeptOutput> kept;
  std::exception_ptr fault;  // of the command, and so no verdict on the point
  if (own.kept_output) {
    kept.emplace(*own.kept_output, settings, guard_);
    job.keep_files = [&](const sim::Environment& environment) {
      try {
        kept->keep_files(environment);
      } catch (...) {
        fault = std::current_exception();
      }
    };
  }
  SharedInput::Reader reader(input_);
  std::istream input(&reader);
  std::ostringstream output;
  std::ostringstream error;
  report::Verdict verdict = judge(job, own, *translation(settings), {input, output, error});
  if (fault) std::rethrow_exception(fault);
  verdict.data_files = data_files;
  if (verdict.result) verdict.result->output = output.str();
  if (kept) kept->keep_text("sf95c-stdout.txt", output.str());
  if (kept && !error.view().empty()) kept->keep_text("sf95c-stderr.txt", error.str());
  return report::make_point(settings, verdict, report::to_string(origin(settings, reader.has_read())));
}

}  // namespace sf95c::driver
