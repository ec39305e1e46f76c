#pragma once

// The command line. docs/command-line.md describes it.

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "driver/conditions.h"
#include "driver/log.h"
#include "driver/report/result.h"
#include "driver/swept_values.h"

namespace sf95c::driver {

enum class Stage { ir, dc, plan, kernels, schedule, stream };

/// Every `count`th point of a sweep, from point `number` on. Both count from 1.
struct Shard {
  std::size_t number = 1;
  std::size_t count = 1;
};

struct Options {
  report::RunOptions run;
  std::string machine = "imagine";

  bool simulate = false;
  bool print_machine = false;
  bool list_passes = false;
  bool validate = false;
  bool explain = false;
  std::vector<std::string> compared;  ///< None, or two files.
  std::vector<Stage> emit;
  std::optional<std::string> program_file;  ///< From -o, or NAME.stream if nothing else is asked for.
  std::optional<std::string> json_file;
  std::optional<std::string> csv_file;
  std::optional<std::string> html_file;
  std::optional<std::string> trace_file;
  std::optional<std::string> dram_trace_file;

  std::vector<SweptKey> sweeps;  ///< Those of --points first.
  std::optional<std::string> points_file;
  std::vector<Condition> conditions;
  std::vector<std::string> pareto;
  std::int64_t threads = 1;
  Shard shard;
  bool resume = false;
  bool dry_run = false;
  std::optional<std::string> kept_output;

  bool remarks = false;
  Verbosity verbosity = Verbosity::normal;

  /// Each option that names a file to write, with that name.
  std::vector<std::pair<std::string, std::string>> outputs() const;

  /// Whether some result of the run goes there.
  bool takes_standard_output() const;
};

/// Nothing if --help or --version has been answered on `output`. Throws `Failure` on wrong usage.
std::optional<Options> parse_options(const std::vector<std::string>& arguments, std::ostream& output);

/// Sets what one value of a --sweep stands for. Throws `Failure` on wrong usage.
void apply_swept(const Override& setting, Options& options);

/// Those in one value of --sweep program.
std::vector<std::string> files_of_program(const std::string& value);

bool is_stream_file(std::string_view path);

}  // namespace sf95c::driver
