#include "driver/sweep/study.h"

#include <fmt/ranges.h>

#include <filesystem>
#include <sstream>

#include "driver/files.h"
#include "machine/machine_error.h"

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

/// As in "srf.size=65536,program=src%2Fa.f95". A name that is too long ends in its checksum.
std::string folder_name(const std::vector<Override>& settings) {
  constexpr std::size_t longest = 200;
  std::string name;
  for (const auto& [key, value] : settings) {
    if (!name.empty()) name += ',';
    for (const unsigned char each : fmt::format("{}={}", key, value)) {
      const bool is_plain = std::isalnum(each) != 0 ||
                            std::string_view("._+-=").find(static_cast<char>(each)) != std::string_view::npos;
      name += is_plain ? std::string(1, static_cast<char>(each)) : fmt::format("%{:02X}", each);
    }
  }
  return name.size() <= longest
             ? name
             : fmt::format("{}-{:08x}", name.substr(0, longest), report::checksum_of_texts({name}));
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
  } catch (const Failure& error) {
    return {error.status == Exit::bad_input ? Status::infeasible : Status::failed, one_line(error.what())};
  } catch (const std::filesystem::filesystem_error& error) {
    throw cannot("keep the output in", job.keeps_files_in, error.code().value());
  } catch (const std::exception& error) {
    return {Status::failed, fmt::format("internal error of sf95c: {}", error.what())};
  }
}

}  // namespace

Study::Study(Options options, std::istream& input)
    : options_(std::move(options)), options_checksum_(report::checksum_of(options_.run)), input_(input) {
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

report::Origin Study::origin(const std::vector<Override>& settings, bool reads_input) {
  report::Origin origin{.program = translation(settings)->checksum,
                        .options = options_checksum_,
                        .input = reads_input ? report::checksum_of_texts({input_.text()}) : 0};
  const std::string machine = options_at(settings).machine;
  try {
    origin.machine = report::checksum_of(load_machine(machine, options_.run.overrides));
  } catch (const MachineError&) {
    origin.machine = report::checksum_of_texts({machine});
  }
  return origin;
}

report::Point Study::run(const std::vector<Override>& settings, const std::vector<sim::Observer*>& watchers) {
  const Options own = options_at(settings);
  Job job{.options = own.run, .is_isolated = true, .watchers = watchers};
  if (own.kept_output) {
    job.keeps_files_in = std::filesystem::path(*own.kept_output) / folder_name(settings);
    std::error_code error;
    std::filesystem::create_directories(job.keeps_files_in, error);
    if (error) throw cannot("make the folder", job.keeps_files_in, error.value());
  }
  SharedInput::Reader reader(input_);
  std::istream input(&reader);
  std::ostringstream output;
  std::ostringstream error;
  report::Verdict verdict = judge(job, own, *translation(settings), {input, output, error});
  if (verdict.result) verdict.result->output = output.str();
  if (own.kept_output) {
    write_file(job.keeps_files_in + "/sf95c-stdout.txt", output.str());
    if (!error.view().empty()) write_file(job.keeps_files_in + "/sf95c-stderr.txt", error.str());
  }
  return report::make_point(settings, verdict, report::to_string(origin(settings, reader.has_read())));
}

}  // namespace sf95c::driver
