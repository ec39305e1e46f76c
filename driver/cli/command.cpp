#include "driver/cli/command.h"

#include <fmt/format.h>

#include <algorithm>

#include "driver/failure.h"
#include "driver/files.h"
#include "driver/options.h"
#include "driver/outputs.h"
#include "driver/report/comparison.h"
#include "driver/run.h"
#include "driver/single.h"
#include "driver/sweep/sweep.h"
#include "driver/validation/validate.h"

namespace sf95c::driver {
namespace {

std::string comparison(const std::string& first, const std::string& second) {
  try {
    return report::compare({first, read_stored_file(first)}, {second, read_stored_file(second)});
  } catch (const report::NoResult& error) {
    throw failure(Exit::bad_input, error.what());
  }
}

Exit obey(const Options& options, const sim::Console& console) {
  const Log log(console.error, options.verbosity);
  const Stopwatch reading;
  Job job{.machine = resolve_machine(options), .options = options.run};
  if (options.explain) job.explaining = {options.machine, options.threads};
  if (options.sweeps.empty())
    std::ranges::transform(options.run.files, std::back_inserter(job.sources), read_file);
  OutputGuard guard(options);
  log.phase("read", reading.seconds());

  if (options.print_machine) console.output << to_toml(job.machine);
  if (options.list_passes) {
    for (const auto& [name, family, effect] : xform::pass_names())
      console.output << fmt::format("{:19} {:11} {}\n", name, family, effect);
  }
  if (!options.compared.empty()) console.output << comparison(options.compared[0], options.compared[1]);
  if (options.validate && !validation::validate(job.machine, console.output)) return Exit::failed_run;
  if (!options.sweeps.empty()) return sweep(options, guard, console);
  return job.sources.empty() ? Exit::done : compile_and_run(std::move(job), options, guard, console, log);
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
  } catch (const std::bad_alloc&) {
    return fail(Exit::bad_input, lack_of_memory().what());
  } catch (const std::exception& error) {
    return fail(Exit::our_fault, internal_fault_text(error.what(), arguments));
  } catch (...) {
    return fail(Exit::our_fault, internal_fault_text("an exception of unknown type", arguments));
  }
}

}  // namespace sf95c::driver
