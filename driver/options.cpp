#include "driver/options.h"

#include <fmt/format.h>
#include <sched.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <filesystem>
#include <thread>
#include <utility>

#include "core/machine/presets.h"
#include "core/machine/words.h"
#include "driver/failure.h"
#include "driver/files.h"
#include "driver/points_file.h"
#include "driver/report/version.h"
#include "driver/usage.h"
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
  sf95c jacobi.f95 --sweep param.n=100,200 --sweep strip-size=256:8192:x2 \
      --csv study.csv --resume --html study.html
  sf95c jacobi.f95 --points designs.csv --where 'area.total_mm2<=300' \
      --pareto seconds,area.total_mm2
  sf95c jacobi.f95 --simulate --explain       rank the resources by experiment
  sf95c --compare before.json after.json
  sf95c jacobi.f95 --simulate --measure jacobi.f95:24 --measure-count 10
  sf95c jacobi.f95 --emit schedule            draw the kernels' VLIW words
  sf95c jacobi.f95 && sf95c jacobi.stream --simulate
  sf95c --machine ft64 --print-machine > mine.toml

Exit status:
  0  done
  1  an error in the source, the machine or a file; a program that cannot fit
  2  wrong usage
  3  a failed run or check, or a STOP code other than 0
  4  a fault of sf95c itself)";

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

Override pair_from(const std::string& option, const std::string& text, const char* form) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos)
    throw misuse(fmt::format("{} {} has no value\nwrite {}", option, text, form));
  return {CLI::detail::trim_copy(text.substr(0, equals)), CLI::detail::trim_copy(text.substr(equals + 1))};
}

Override override_from(const std::string& text) {
  Override setting = pair_from("--set", text, "KEY=VALUE, as in --set srf.size=64KiB");
  CLI::detail::remove_quotes(setting.value);
  return setting;
}

void set_parameter(const Override& setting, sf95::Options& source) {
  source.parameters.push_back(setting.key + "=" + setting.value);
}

Shard shard_from(const std::string& text) {
  const std::vector<std::string> parts = CLI::detail::split(text, '/');
  const auto is_number = [](const std::string& each) {
    return !each.empty() && each.size() < 10 && each.find_first_not_of("0123456789") == std::string::npos;
  };
  if (parts.size() == 2 && std::ranges::all_of(parts, is_number)) {
    const Shard shard{std::stoul(parts[0]), std::stoul(parts[1])};
    if (shard.number >= 1 && shard.number <= shard.count) return shard;
  }
  throw misuse(fmt::format("--shard cannot be '{}'\nwrite I/N, where I counts from 1 to N", text));
}

std::string target_from(const std::string& text) {
  const std::size_t colon = text.rfind(':');
  if (colon != std::string::npos)
    positive_number("the line of --measure", std::string_view(text).substr(colon + 1));
  if (colon == 0 || (colon == std::string::npos && (std::isalpha(static_cast<unsigned char>(text[0])) == 0 ||
                                                    text.find('.') != std::string::npos)))
    throw misuse(fmt::format("--measure cannot be '{}'\nwrite the name of a procedure, or FILE:LINE", text));
  return text;
}

void disable(const std::string& text, report::RunOptions& run) {
  std::vector<std::string_view> known = xform::names_to_disable();
  known.insert(known.end(), {"direct", "streams"});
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
    app.add_flag_callback(name, act, help)->trigger_on_parse()->group(heading);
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
  group.value("--emit", "STAGE", "Print a stage: ir, dc, plan, kernels, schedule or stream", [&](Text text) {
    options.emit.push_back(
        choice<Stage>("--emit", text, {"ir", "dc", "plan", "kernels", "schedule", "stream"}));
  });
  group.flag("--print-machine", "Print the resolved machine as TOML", options.print_machine);
  group.flag("--list-passes", "Print the passes that --disable takes", options.list_passes);
  group.flag("--validate", "Run micro-benchmarks against published figures", options.validate);
  group.app.add_option("--compare", options.compared, "Show why two results of --json differ")
      ->expected(2)
      ->allow_extra_args(false)
      ->type_name("A B")
      ->group(group.heading);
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
  group.value("--param", "NAME=VALUE", "Give a scalar PARAMETER another value; may repeat", [&](Text text) {
    set_parameter(pair_from("--param", text, "NAME=VALUE, as in --param n=512"), source);
  });
  const auto precision = [&source](sf95::Precision wanted) {
    return [&source, wanted] {
      const sf95::Precision before = std::exchange(source.precision, wanted);
      if (before != sf95::Precision::as_written && before != wanted)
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
  group.flag("--host-only", "The scalar baseline: stream nothing", [&] { disable("streams", run); });
  group.value("--disable", "A+B", "Switch off passes, or families of them; may repeat",
              [&](Text text) { disable(text, run); });
  group.value("--strip-size", "N", "Grid points in a strip",
              [&](Text text) { run.strip_size = positive_number("--strip-size", text); });
  group.value("--strip-strategy", "S", "model, empirical, long-stream or optimal (default)",
              [&](Text text) { set_strategy(text, run); });
  group.value("--measure", "PART",
              "Count only PROCEDURE or the loop at FILE:LINE,\nand apply --strip-size only there",
              [&](Text text) { run.measure = target_from(text); });
  group.value("--measure-count", "N", "Stop after N of its calls or iterations",
              [&](Text text) { run.measure_count = positive_number("--measure-count", text); });
  group.flag("--strict-fp", "Never reorder reals: every bit as gfortran -O0", run.strict_fp);
  group.flag("--remarks", "Say what became of each loop, and what would help", options.remarks);
}

void declare_simulating(const Group& group, Options& options) {
  report::RunOptions& run = options.run;
  group.value("--json", "FILE", "Write the result as JSON; - is standard output",
              [&](Text text) { options.json_file = text; });
  group.value("--csv", "FILE", "Write it as CSV, with a row for each point of a sweep",
              [&](Text text) { options.csv_file = text; });
  group.value("--html", "FILE", "Write a page of figures about the run or the sweep",
              [&](Text text) { options.html_file = text; });
  group.value("--trace", "FILE", "Write a timeline for Perfetto",
              [&](Text text) { options.trace_file = text; });
  group.value("--dram-trace", "FILE", "Write each DRAM request: ADDRESS READ|WRITE CYCLE",
              [&](Text text) { options.dram_trace_file = text; });
  group.flag("--explain", "Also run it with each resource eased, and rank them", options.explain);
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
              "strip-size,\nstrip-strategy, disable, program, args,\nparam.NAME or define.NAME",
              [&](Text text) { options.sweeps.push_back(parse_sweep(text)); });
  group.value("--points", "FILE", "Simulate each row of a CSV, whose columns are keys",
              [&](Text text) { options.points_file = text; });
  group.value(
      "--where", "TEST",
      "Leave out the points that fail a test on keys or\narea, as in 'area.total_mm2<=300'; may repeat",
      [&](Text text) { options.conditions.push_back(parse_condition(text)); });
  group.value("--pareto", "A,B", "Mark the points that no other beats in all of these",
              [&](Text text) { options.pareto = pieces_of(text, ','); });
  group.value("-j", "N", "Runs at once (default: one for each core)",
              [&](Text text) { options.threads = positive_number("-j", text); });
  group.value("--shard", "I/N", "Run only every Nth point, from the Ith on",
              [&](Text text) { options.shard = shard_from(text); });
  group.flag("--resume", "Run only the points that --csv or --json lacks", options.resume);
  group.value("--keep-output", "FOLDER", "Keep what each point prints and writes",
              [&](Text text) { options.kept_output = text; });
  group.flag("--dry-run", "Print the points and the files as JSON; run nothing", options.dry_run);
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
  const Group general{app, "General"};
  general.flag("-v,--verbose", "Show each phase and its time; -vv adds the search", [&] {
    options.verbosity = options.verbosity < Verbosity::verbose ? Verbosity::verbose : Verbosity::search;
  });
  general.flag("-q,--quiet", "Show no report and no warnings", [&] { options.verbosity = Verbosity::quiet; });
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

void require_company(const CLI::App& app, std::initializer_list<const char*> names, bool has_it,
                     const char* complaint) {
  for (const char* name : names) {
    if (app.count(name) > 0 && !has_it) throw misuse(fmt::format("{} {}", name, complaint));
  }
}

/// A batch system may allow only some of the cores.
std::int64_t usable_cores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(std::thread::hardware_concurrency(), 1U);
}

/// A file that is one of the swept programs is not also part of the others.
void keep_shared_files(Options& options) {
  for (const SweptKey& swept : options.sweeps) {
    if (swept.key == "program")
      std::erase_if(options.run.files,
                    [&](const std::string& each) { return std::ranges::count(swept.values, each) > 0; });
  }
}

}  // namespace

std::optional<Options> parse_options(const std::vector<std::string>& arguments, std::ostream& output) {
  Options options{.threads = usable_cores()};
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
  if (options.points_file) {
    const std::vector<SweptKey> listed = read_points(read_file(*options.points_file));
    options.sweeps.insert(options.sweeps.begin(), listed.begin(), listed.end());
  }
  options.simulate = options.simulate || !options.sweeps.empty();
  require_company(app, {"--shard", "--resume", "--dry-run", "--keep-output", "--where", "--pareto"},
                  !options.sweeps.empty(), "is about a sweep\nadd --sweep KEY=VALUES or --points FILE");
  require_company(app,
                  {"--json", "--csv", "--html", "--trace", "--dram-trace", "--check", "--explain", "--engine",
                   "--max-cycles"},
                  options.simulate, "is about a run\nadd --simulate");
  require_company(app, {"-o", "--emit", "--remarks", "--explain", "--trace", "--dram-trace"},
                  options.sweeps.empty(),
                  "is about one compilation or run\nleave out --sweep, and give the values of one point");
  require_company(app, {"--measure-count"}, options.run.measure.has_value(),
                  "needs something to count\nadd --measure PROCEDURE or --measure FILE:LINE");
  keep_shared_files(options);
  check_usage(options);

  const bool has_action = options.simulate || options.print_machine || options.list_passes ||
                          options.validate || !options.emit.empty() || !options.compared.empty();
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
  } else if (setting.key == "program") {
    const std::vector<std::string> files = files_of_program(setting.value);
    options.run.files.insert(options.run.files.begin(), files.begin(), files.end());
  } else if (setting.key == "args") {
    std::istringstream words(setting.value);
    std::copy(std::istream_iterator<std::string>(words), {}, std::back_inserter(options.run.arguments));
  } else if (setting.key.starts_with("param.")) {
    set_parameter({setting.key.substr(setting.key.find('.') + 1), setting.value}, options.run.source);
  } else if (setting.key.starts_with("define.")) {
    options.run.source.definitions.push_back(setting.key.substr(setting.key.find('.') + 1) + "=" +
                                             setting.value);
  } else {
    options.run.overrides.push_back(setting);
  }
}

std::vector<std::string> files_of_program(const std::string& value) {
  std::error_code error;
  return std::filesystem::exists(value, error) ? std::vector{value} : CLI::detail::split(value, '+');
}

std::vector<std::pair<std::string, std::string>> Options::outputs() const {
  std::vector<std::pair<std::string, std::string>> named;
  for (const auto& [option, file] :
       {std::pair("-o", program_file), std::pair("--json", json_file), std::pair("--csv", csv_file),
        std::pair("--html", html_file), std::pair("--trace", trace_file),
        std::pair("--dram-trace", dram_trace_file)}) {
    if (file) named.emplace_back(option, *file);
  }
  return named;
}

bool Options::takes_standard_output() const {
  return std::ranges::any_of(
      outputs(), [](const auto& each) { return each.first != "-o" && each.second == standard_output; });
}

bool is_stream_file(std::string_view path) {
  return CLI::detail::to_lower(std::string(path)).ends_with(".stream");
}

}  // namespace sf95c::driver
