#include "driver/sweep/conclusions.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "driver/files.h"
#include "driver/outputs.h"
#include "driver/report/figures.h"
#include "driver/report/page/page.h"
#include "driver/report/sweep/front.h"
#include "driver/report/sweep/groups.h"
#include "driver/report/sweep/suite.h"
#include "driver/report/sweep/summary.h"
#include "driver/report/text.h"
#include "driver/sweep/data_files.h"

namespace sf95c::driver {
namespace {

using report::Point;

bool is_swept(const char* key, const Options& options) {
  return std::ranges::count(options.sweeps, key, &SweptKey::key) > 0;
}

bool is_code_fixed(const Options& options) {
  return std::ranges::any_of(options.run.files, is_stream_file) ||
         std::ranges::any_of(options.sweeps, [](const SweptKey& each) {
           return each.key == "program" && std::ranges::all_of(each.values, is_stream_file);
         });
}

std::vector<std::string> names_of_marks(bool is_suite, bool has_front) {
  std::vector<std::string> names;
  if (is_suite) {
    for (const std::string_view name : {report::normalised_name, report::mean_name, report::knee_name})
      names.emplace_back(name);
  }
  if (has_front) names.emplace_back(report::front_name);
  return names;
}

std::optional<std::string> warning_of_data(const std::vector<Point>& points) {
  DataFiles files;
  for (const Point& point : points) {
    if (!point.has(report::Status::ok)) continue;
    if (const std::optional<std::string> name = files.changed_in(point.text("data_files")))
      return fmt::format(
          "the data file {} has changed during the sweep\nits points may not compare, so run it again",
          *name);
  }
  return std::nullopt;
}

std::string title_of(const Options& options) {
  std::vector<std::string> names(options.run.files.size());
  std::ranges::transform(options.run.files, names.begin(), report::base_name);
  if (names.size() > 3) names = {names.front(), "...", names.back()};
  return fmt::format(
      "{} on {}{}",
      is_swept("program", options) ? "Several programs" : fmt::to_string(fmt::join(names, ", ")),
      is_swept("machine", options) ? "several machines" : report::base_name(options.machine),
      report::departures(options.run));
}

std::vector<std::string> print_summary(const std::vector<Point>& points, std::size_t left_out,
                                       const Options& options, std::ostream& error) {
  const report::Suite suite(is_swept("program", options) ? points : std::vector<Point>{});
  std::vector<std::string> findings =
      report::summarise(points, is_code_fixed(options), suite.is_comparable());
  if (left_out > 0)
    findings.front() += fmt::format(
        " --where has left out {} more. The findings are of the rest, but what they suggest may fail its "
        "tests.",
        left_out);
  if (options.shard.count > 1)
    findings.front() =
        fmt::format("Shard {} of {}: {}", options.shard.number, options.shard.count, findings.front());
  if (!options.pareto.empty()) findings.push_back(report::describe_front(points, options.pareto));
  std::string text = "\n";
  for (const std::string& finding : findings) text += report::wrapped(finding);
  if (suite.is_comparable()) {
    text += "\n" + suite.table();
    const std::vector<std::string> own = suite.findings();
    for (const std::string& finding : own) text += report::wrapped(finding);
    findings.insert(findings.begin() + 1, own.begin(), own.end());
  }
  if (options.verbosity != Verbosity::quiet) error << text;
  return findings;
}

}  // namespace

std::vector<std::string> mark_names(const Options& options) {
  return names_of_marks(is_swept("program", options), !options.pareto.empty());
}

std::vector<std::string> all_mark_names() {
  return names_of_marks(true, true);
}

/// The front may be in a figure of the suite.
std::vector<report::Marks> mark(std::vector<Point>& points, const Options& options) {
  std::vector<report::Marks> marks(points.size());
  const auto add = [&](std::size_t place, const report::Marks& more) {
    marks[place].insert(more.begin(), more.end());
    points[place] = report::with_marks(std::move(points[place]), more);
  };
  if (is_swept("program", options)) {
    const report::Suite suite(points);
    for (std::size_t place = 0; place < points.size(); ++place) add(place, suite.marks_of(points[place]));
  }
  if (options.pareto.empty()) return marks;
  const std::vector<bool> front = report::front_of(points, options.pareto);
  for (std::size_t place = 0; place < points.size(); ++place)
    add(place, {{std::string(report::front_name), front[place] ? "true" : "false"}});
  return marks;
}

Exit sum_up(const std::vector<Point>& points, std::size_t left_out, const Options& options,
            const sim::Console& console) {
  std::vector<std::string> findings = print_summary(points, left_out, options, console.error);
  for (const std::optional<std::string>& warning :
       {report::warning_of_changing_work(points), report::warning_of_versions(points),
        warning_of_data(points)}) {
    if (!warning) continue;
    warn(*warning, options.verbosity, console.error);
    findings.push_back("Warning: " + *warning);
  }
  if (options.html_file) {
    save_study(*options.html_file, options, console.error);
    deliver(report::sweep_page(title_of(options), points, findings), *options.html_file, console.output);
  }
  return std::ranges::any_of(points, [](const Point& each) { return each.has(report::Status::failed); })
             ? Exit::failed_run
             : Exit::done;
}

}  // namespace sf95c::driver
