#pragma once

// The command line. docs/command-line.md describes it.

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "driver/log.h"
#include "driver/sweep_values.h"
#include "report/result.h"

namespace sf95c::driver {

enum class Stage { ir, dc, kernels, schedule, stream };

/// As the name of an output file.
constexpr std::string_view standard_output = "-";

struct Options {
  report::RunOptions run;
  std::string machine = "imagine";

  bool simulate = false;
  bool print_machine = false;
  bool list_passes = false;
  bool validate = false;
  std::vector<Stage> emit;
  std::optional<std::string> program_file;  ///< From -o, or NAME.stream if nothing else is asked for.
  std::optional<std::string> json_file;

  std::optional<std::string> csv_file;
  std::vector<SweptKey> sweeps;
  std::int64_t threads = 1;

  bool remarks = false;
  Verbosity verbosity = Verbosity::normal;
};

/// Nothing if --help or --version has been answered on `output`. Throws `Failure` on wrong usage.
std::optional<Options> parse_options(const std::vector<std::string>& arguments, std::ostream& output);

/// Sets what one value of a --sweep stands for. Throws `Failure` on wrong usage.
void apply_swept(const Override& setting, Options& options);

bool is_stream_file(std::string_view path);

}  // namespace sf95c::driver
