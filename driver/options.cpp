#include "driver/options.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <filesystem>
#include <set>
#include <thread>
#include <utility>

#include "driver/failure.h"
#include "machine/presets.h"
#include "machine/words.h"
#include "report/version.h"
#include "stream_xform/passes.h"
#include "strip_mining/strategy.h"

namespace sf95c::driver {
namespace {

constexpr const char* summary =
    "Compiles Fortran 95 for an Imagine-style stream processor, and simulates it\ncycle by cycle.\n";

constexpr const char* footer = R"(Examples:
  sf95c jacobi.f95 --simulate                 run it, and report on the run
  sf95c jacobi.f95 --simulate --remarks       and say what became of each loop
  sf95c jacobi.f95 --simulate --set srf.size=64KiB --json result.json
  sf95c main.f sub.F -DN=500 --machine ft64 --simulate -- ARGUMENTS
  sf95c jacobi.f95 --sweep srf.size=16KiB:1024KiB:x2
  sf95c jacobi.f95 --emit schedule             draw the kernels' VLIW words
  sf95c jacobi.f95 && sf95c jacobi.stream --simulate
  sf95c --machine ft64 --print-machine > mine.toml

Exit status:
  0  done
  1  an error in the source, the machine or a file; a program that cannot fit
  2  wrong usage
  3  a failed run or check, or a STOP code other than 0
  4  a fault of sf95c itself)";

Failure misuse(const std::string& message) {
  return failure(Exit::usage, message);
}

std::int64_t positive_number(const std::string& option, std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error == std::errc() && end == text.end() && number > 0) return number;
  throw misuse(
      fmt::format("{} cannot be '{}'\nit must be a whole number from 1 up, in digits", option, text));
}

/// `names` are in the order of the enumerators.
template <typename Enum>
Enum choice(const std::string& option, const std::string& text, const std::vector<std::string_view>& names) {
  const auto found = std::ranges::find(names, text);
  if (found != names.end()) return static_cast<Enum>(found - names.begin());
  throw misuse(fmt::format("{} cannot be '{}'\nit must be {}", option, text, alternatives(names)));
}

Override override_from(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) {
    throw misuse(fmt::format("--set {} has no value\nwrite KEY=VALUE, as in --set srf.size=64KiB", text));
  }
  std::string value = CLI::detail::trim_copy(text.substr(equals + 1));
  return {CLI::detail::trim_copy(text.substr(0, equals)), CLI::detail::remove_quotes(value)};
}

void disable(const std::string& text, report::RunOptions& run) {
  std::vector<std::string_view> known = xform::names_to_disable();
  known.emplace_back("direct");
  for (const std::string& name : CLI::detail::split(text, '+')) {
    if (std::ranges::count(known, name) == 0) {
      throw misuse(
          fmt::format("there is no pass '{}'\nthe nearest is {}; join several with +, and see --list-passes",
                      name, nearest(name, known)));
    }
    if (name == "direct") {
      run.direct = true;
    } else if (name != "none") {
      run.disabled.push_back(name);
    }
  }
}

void set_strategy(const std::string& text, report::RunOptions& run) {
  choice<strips::Strategy>("--strip-strategy", text, strips::strategy_names());
  run.strip_strategy = text;
}

/// Declares options under one heading of the help. Each acts as often as it is given, so the last one wins.
struct Group {
  CLI::App& app;
  std::string heading;

  void flag(const std::string& name, const std::string& help, bool& member) const {
    app.add_flag(name, member, help)->group(heading);
  }
  void flag(const std::string& name, const std::string& help, const std::function<void()>& act) const {
    app.add_flag_callback(name, act, help)->group(heading);
  }
  void value(const std::string& name, const std::string& type, const std::string& help,
             const std::function<void(const std::string&)>& take) const {
    const auto take_all = [=](const CLI::results_t& texts) {
      for (const std::string& text : texts) {
        if (text.empty() || text.starts_with("--"))
          throw misuse(fmt::format("{} must be followed by {}", name, type));
        take(text);
      }
      return true;
    };
    app.add_option(name, take_all, help)->type_name(type)->take_all()->group(heading);
  }
};

using Text = const std::string&;

void declare_actions(const Group& group, Options& options) {
  group.flag("--simulate", "Run the program; the report goes to standard error", options.simulate);
  group.value("-o", "FILE", "Write the compiled program to FILE",
              [&](Text text) { options.program_file = text; });
  group.value("--emit", "STAGE", "Print a stage: ir, dc, kernels, schedule or stream", [&](Text text) {
    options.emit.push_back(choice<Stage>("--emit", text, {"ir", "dc", "kernels", "schedule", "stream"}));
  });
  group.flag("--print-machine", "Print the resolved machine as TOML", options.print_machine);
  group.flag("--list-passes", "Print the passes that --disable takes", options.list_passes);
  group.flag("--validate", "Run micro-benchmarks against published figures", options.validate);
}

void declare_source(const Group& group, sf95::Options& source) {
  group.flag("--fixed-form", "Read fixed form, as for .f, .F and .for",
             [&] { source.form = sf95::SourceForm::fixed; });
  group.flag("--free-form", "Read free form, as for any other extension",
             [&] { source.form = sf95::SourceForm::free; });
  group.value("--fixed-line-length", "N", "Columns of fixed form (default 72), or none", [&](Text text) {
    constexpr std::int64_t longest = 1'000'000;
    source.fixed_line_length =
        text == "none" ? 0 : std::min(positive_number("--fixed-line-length", text), longest);
    if (text != "none" && source.fixed_line_length < 7)
      throw misuse("--fixed-line-length leaves no room\nstatements start in column 7");
  });
  group.flag("--cpp", "Run the C preprocessor, as for .F and .F90", source.preprocesses);
  group.value("-D", "NAME[=VALUE]", "Define a macro for it; may repeat",
              [&](Text text) { source.definitions.push_back(text); });
  group.value("-I", "FOLDER", "Look there for INCLUDE and #include; may repeat",
              [&](Text text) { source.include_folders.push_back(text); });
  const auto precision = [&source](sf95::Precision wanted) {
    return [&source, wanted] {
      if (std::exchange(source.precision, wanted) != sf95::Precision::as_written)
        throw misuse("--real8-as-real4 and --default-real-8 undo each other\ngive one");
    };
  };
  group.flag("--real8-as-real4", "Narrow double precision to single",
             precision(sf95::Precision::real8_as_real4));
  group.flag("--default-real-8", "Widen default REAL to double precision",
             precision(sf95::Precision::default_real_8));
  group.value("--clocks", "MODE",
              "exact (default): a timer waits for outstanding work;\nignore: work may move across it",
              [&](Text text) {
                source.clocks_wait = choice<int>("--clocks", text, {"exact", "ignore"}) == 0;
              });
}

void declare_machine(const Group& group, Options& options) {
  group.value("--machine", "NAME|FILE",
              "A TOML file, or a preset (default imagine):\n" + alternatives(preset_names()),
              [&](Text text) { options.machine = text; });
  group.value("--set", "KEY=VALUE", "Override a key, as in srf.size=64KiB; may repeat",
              [&](Text text) { options.run.overrides.push_back(override_from(text)); });
}

void declare_compiling(const Group& group, Options& options) {
  report::RunOptions& run = options.run;
  group.flag("--direct", "The baseline: stream all that is legal, untransformed", run.direct);
  group.value("--disable", "A+B", "Switch off passes, or families of them; may repeat",
              [&](Text text) { disable(text, run); });
  group.value("--strip-size", "N", "Grid points in a strip",
              [&](Text text) { run.strip_size = positive_number("--strip-size", text); });
  group.value("--strip-strategy", "S", "model, empirical, long-stream or optimal (default)",
              [&](Text text) { set_strategy(text, run); });
  group.flag("--strict-fp", "Never reorder reals: every bit as gfortran -O0", run.strict_fp);
  group.flag("--remarks", "Say what became of each loop, and what would help", options.remarks);
}

void declare_simulating(const Group& group, Options& options) {
  report::RunOptions& run = options.run;
  group.value("--json", "FILE", "Write the result as JSON; - is standard output",
              [&](Text text) { options.json_file = text; });
  group.value("--csv", "FILE", "Write it as CSV, with a row for each point of a sweep",
              [&](Text text) { options.csv_file = text; });
  group.flag("--check", "Compare each streamed loop with a run on the host", run.check);
  group.value("--engine", "NAME", "fast (default) or reference; their results are equal", [&](Text text) {
    run.engine = choice<sim::Engine>("--engine", text, {"fast", "reference"});
  });
  group.value("--max-cycles", "N", "Fail a run that takes more than N cycles",
              [&](Text text) { run.max_cycles = positive_number("--max-cycles", text); });
}

void declare_sweeping(const Group& group, Options& options) {
  group.value("--sweep", "KEY=VALUES",
              "Simulate at a,b,c or lo:hi:step or lo:hi:x2; may repeat.\nKEY is a machine key, machine, "
              "strip-size,\nstrip-strategy or disable",
              [&](Text text) { options.sweeps.push_back(parse_sweep(text)); });
  group.value("-j", "N", "Points to run at once (default: one for each core)",
              [&](Text text) { options.threads = positive_number("-j", text); });
}

void declare(CLI::App& app, Options& options) {
  app.get_formatter()->column_width(24);
  app.get_formatter()->label("Positionals", "Input");
  app.footer(footer)->allow_extras();
  app.add_option("FILE", options.run.files, "Fortran sources, or one .stream program")->type_name("");
  app.set_help_flag();
  declare_actions({app, "Actions (with none, the compiled program is written to NAME.stream)"}, options);
  declare_source({app, "Source"}, options.run.source);
  declare_machine({app, "Machine"}, options);
  declare_compiling({app, "Compiling"}, options);
  declare_simulating({app, "With --simulate"}, options);
  declare_sweeping({app, "Sweeps"}, options);
  app.option_defaults()->group("General");
  app.add_flag_callback(
      "-v,--verbose", [&] { options.verbosity = Verbosity::verbose; }, "Show each phase and its time");
  app.add_flag_callback(
      "-q,--quiet", [&] { options.verbosity = Verbosity::quiet; }, "Show no report and no warnings");
  app.set_version_flag("--version", fmt::format("sf95c {}", report::version()), "Print the version");
  app.set_help_flag("-h,--help", "Print this help");
}

void refuse_unknown(const CLI::App& app) {
  for (const std::string& typed : app.remaining()) {
    std::vector<std::string> names;
    for (const CLI::Option* option : app.get_options()) {
      if (option->nonpositional()) names.push_back(option->get_name());
    }
    throw misuse(fmt::format("there is no option {}\nthe nearest is {}; --help lists them all", typed,
                             nearest(typed.substr(0, typed.find('=')), {names.begin(), names.end()})));
  }
}

void check_actions(const CLI::App& app, const Options& options) {
  for (const char* name : {"--json", "--csv", "--check", "--engine", "--max-cycles"}) {
    if (app.count(name) > 0 && !options.simulate)
      throw misuse(fmt::format("{} is about a run\nadd --simulate", name));
  }
  if (!options.run.arguments.empty() && !options.simulate)
    throw misuse("what follows -- is for a run\nadd --simulate");
  const bool uses_program = options.simulate || options.program_file || !options.emit.empty();
  if (options.run.files.empty() &&
      (uses_program || !(options.print_machine || options.list_passes || options.validate))) {
    throw misuse("no input file\ntry sf95c FILE.f95 --simulate, or sf95c --help");
  }
  const bool prints = options.print_machine || options.list_passes || options.validate ||
                      !options.emit.empty() || options.program_file == standard_output;
  if (options.json_file == standard_output && (prints || options.csv_file == standard_output)) {
    throw misuse("--json - must have standard output to itself\ngive --json a file name");
  }
  if (options.csv_file == standard_output && prints)
    throw misuse("--csv - must have standard output to itself\ngive --csv a file name");
}

void check_sweeps(const Options& options) {
  if (!options.sweeps.empty() && (options.program_file || !options.emit.empty() || options.remarks)) {
    throw misuse(
        "-o, --emit and --remarks are about one compilation\nleave out --sweep, and give the values of one "
        "point");
  }
  std::set<std::string> keys;
  for (const auto& [key, values] : options.sweeps) {
    if (!keys.insert(key).second)
      throw misuse(fmt::format("{} is swept twice\njoin its values with commas", key));
    const bool is_for_compiler = key == "disable" || key.starts_with("strip-");
    if (is_for_compiler && is_stream_file(options.run.files.front()))
      throw misuse(fmt::format("{} does not change a compiled program\nsweep the Fortran source", key));
    Options trial;
    for (const std::string& value : values) apply_swept({key, value}, trial);
  }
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
  if (options.run.check || std::ranges::any_of(options.emit, [](Stage each) { return each <= Stage::dc; })) {
    throw misuse(fmt::format(
        "{} is already compiled\n--check, --emit ir and --emit dc need the Fortran source", *stream));
  }
}

}  // namespace

std::optional<Options> parse_options(const std::vector<std::string>& arguments, std::ostream& output) {
  Options options{.threads = std::max(std::thread::hardware_concurrency(), 1U)};
  const auto end = std::ranges::find(arguments, "--");
  if (end != arguments.end()) options.run.arguments.assign(end + 1, arguments.end());
  CLI::App app(summary, "sf95c");
  declare(app, options);
  try {
    app.parse(std::vector<std::string>(std::make_reverse_iterator(end), arguments.rend()));
  } catch (const CLI::Success& request) {
    app.exit(request, output);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw misuse(fmt::format("{}\n--help describes the options", error.what()));
  }
  refuse_unknown(app);
  options.simulate = options.simulate || !options.sweeps.empty();
  check_actions(app, options);
  check_sweeps(options);
  check_inputs(options.run.files);
  check_stream_input(options);

  const bool has_action = options.simulate || options.print_machine || options.list_passes ||
                          options.validate || !options.emit.empty();
  if (!has_action && !options.program_file) {
    options.program_file = std::filesystem::path(options.run.files.front()).stem().string() + ".stream";
  }
  return options;
}

void apply_swept(const Override& setting, Options& options) {
  if (setting.key == "machine") {
    options.machine = setting.value;
  } else if (setting.key == "strip-size") {
    options.run.strip_size = positive_number("strip-size", setting.value);
  } else if (setting.key == "strip-strategy") {
    set_strategy(setting.value, options.run);
  } else if (setting.key == "disable") {
    disable(setting.value, options.run);
  } else {
    options.run.overrides.push_back(setting);
  }
}

bool is_stream_file(std::string_view path) {
  return CLI::detail::to_lower(std::string(path)).ends_with(".stream");
}

}  // namespace sf95c::driver
