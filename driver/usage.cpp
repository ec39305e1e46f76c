#include "driver/usage.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/machine/words.h"
#include "driver/failure.h"
#include "driver/files.h"
#include "driver/report/sweep/suite.h"

namespace sf95c::driver {
namespace {

void check_actions(const Options& options) {
  if (!options.run.arguments.empty() && !options.simulate)
    throw misuse("what follows -- is for a run\nadd --simulate");
  if (!options.compared.empty() && (!options.run.files.empty() || options.simulate))
    throw misuse("--compare takes two results, and no program\nwrite sf95c --compare A.json B.json");
  if (options.explain && is_device(options.machine))
    throw misuse(fmt::format(
        "--explain reads the machine for each run, and {} can be read only once\nsave it in a file",
        options.machine));
  const bool informs =
      options.print_machine || options.list_passes || options.validate || !options.compared.empty();
  const bool uses_program = options.simulate || options.program_file || !options.emit.empty();
  if (options.run.files.empty() && std::ranges::count(options.sweeps, "program", &SweptKey::key) == 0 &&
      (uses_program || !informs))
    throw misuse("no input file\ntry sf95c FILE.f95 --simulate, or sf95c --help");

  bool is_taken = informs || !options.emit.empty() || options.dry_run;
  for (const auto& [option, file] : options.outputs()) {
    if (file != standard_output) continue;
    if (is_taken && option != "-o")
      throw misuse(fmt::format("{0} - must have standard output to itself\ngive {0} a file name", option));
    is_taken = true;
  }
  const auto can_be_read = [](const std::optional<std::string>& file) {
    return file && *file != standard_output && !is_device(*file);
  };
  if (options.resume && !can_be_read(options.csv_file) && !can_be_read(options.json_file))
    throw misuse("--resume needs the file of the earlier points\nadd --csv FILE or --json FILE");
}

/// Catches the value of an option that has been left out.
void check_inputs(const std::vector<std::string>& files) {
  for (const std::string& file : files) {
    std::error_code error;
    if (file.ends_with(".toml")) throw misuse(fmt::format("{0} is not a program\nwrite --machine {0}", file));
    if (file.find('=') != std::string::npos && !std::filesystem::exists(file, error)) {
      throw misuse(fmt::format("there is no file {0}\neach override needs its own option: --set {0}", file));
    }
  }
}

void check_stream_input(const Options& options) {
  const std::vector<std::string>& files = options.run.files;
  const auto stream = std::ranges::find_if(files, is_stream_file);
  if (stream == files.end()) return;
  if (files.size() > 1) throw misuse(fmt::format("{} is a whole program\ngive it alone", *stream));
  if (options.run.check || options.run.measure || !options.run.source.parameters.empty() ||
      std::ranges::any_of(options.emit, [](Stage each) { return each <= Stage::plan; })) {
    throw misuse(
        fmt::format("{} is already compiled\n--check, --measure, --param, --emit ir, dc and plan need the "
                    "Fortran source",
                    *stream));
  }
}

void check_sweeps(const Options& options) {
  std::set<std::string> keys;
  for (const auto& [key, values, is_listed] : options.sweeps) {
    if (!keys.insert(key).second)
      throw misuse(fmt::format(
          "{} is swept twice\njoin its values with commas, or give it only in the file of --points", key));
    const bool is_for_compiler = key == "disable" || key.starts_with("strip-") || key.starts_with("param.") ||
                                 key.starts_with("define.");
    if (is_for_compiler && std::ranges::any_of(options.run.files, is_stream_file))
      throw misuse(fmt::format("{} does not change a compiled program\nsweep the Fortran source", key));
    for (const std::string& value : values) {
      Options trial{.run = options.run};
      apply_swept({key, value}, trial);
      if (key == "program") check_stream_input(trial);
      if (const std::string& machine = key == "machine" ? value : options.machine; is_device(machine))
        throw misuse(fmt::format(
            "each point reads the machine, and {} can be read only once\nsave it in a file", machine));
    }
  }
}

void check_pareto(const Options& options) {
  std::vector<std::string_view> known(report::figure_names().begin(), report::figure_names().end());
  for (const SweptKey& swept : options.sweeps) {
    if (std::ranges::all_of(swept.values,
                            [](const std::string& each) { return report::number_in(each).has_value(); }))
      known.push_back(swept.key);
    if (swept.key == "program") known.insert(known.end(), {report::normalised_name, report::mean_name});
  }
  for (const std::string& name : options.pareto) {
    if (name == "gflops" || name == "streamed_fraction" || name == "dram.row_hit_rate" ||
        name.starts_with("peak."))
      throw misuse(fmt::format(
          "--pareto looks for low values, and a high {} is the better\nfor speed, use seconds", name));
    if (name == report::mean_name && std::ranges::count(known, name) == 0)
      throw misuse(fmt::format("--pareto has a {} only in a suite\nsweep program, or use seconds", name));
    if (std::ranges::count(known, name) == 0)
      throw misuse(fmt::format(
          "--pareto knows no figure '{}'\nit takes the numeric columns of the CSV, as in --pareto "
          "seconds,area.total_mm2; the nearest in spelling is {}",
          name, nearest(name, known)));
  }
}

}  // namespace

void check_usage(const Options& options) {
  check_actions(options);
  check_inputs(options.run.files);
  check_stream_input(options);
  check_sweeps(options);
  if (!options.pareto.empty()) check_pareto(options);
  for (const Condition& each : options.conditions) check_condition(each, options.sweeps);
}

}  // namespace sf95c::driver
