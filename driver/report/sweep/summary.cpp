#include "driver/report/sweep/summary.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "driver/report/figures.h"
#include "driver/report/sweep/layout.h"
#include "driver/report/sweep/trend.h"
#include "driver/report/version.h"

namespace sf95c::report {
namespace {

constexpr std::size_t most_listed = 8;
constexpr std::size_t longest_message = 140;

std::string what_binds(const Point* point) {
  const std::string limit = point->text("limit");
  const auto share = [&](const char* name) { return percent(figure(point, name), figure(point, "cycles")); };
  if (limit == "memory") return fmt::format("Memory binds, busy for {} of the time", share("busy.memory"));
  if (limit == "compute")
    return fmt::format("The clusters bind, busy for {} of the time", share("busy.clusters"));
  if (limit == "srf_bandwidth")
    return fmt::format("The SRF's port binds, and stalls kernels for {} of the time",
                       share("breakdown.srf_stall"));
  if (figure(point, "breakdown.host_scalar") > figure(point, "busy.host") / 2)
    return fmt::format("The host binds, running scalar code for {} of the time (--remarks says why)",
                       share("breakdown.host_scalar"));
  return fmt::format("The host binds, busy for {} of the time", share("busy.host"));
}

std::string describe(const std::string& title, const Point* point) {
  const bool clocks_differ = std::ranges::any_of(point->settings, sets_the_clock, &Override::key);
  const std::string advice = point->text("advice");
  return fmt::format("{}: {}, with {} cycles{} and {:.3f} GFLOPS. {}{}.", title, shown(point->settings),
                     grouped(std::llround(figure(point, "cycles"))),
                     clocks_differ ? " in " + duration(figure(point, "seconds")) : "",
                     figure(point, "gflops"), what_binds(point), advice.empty() ? "" : ": try " + advice);
}

void add_trends(const Points& points, const Point* best, bool of_work, bool is_code_fixed,
                const std::string& prefix, std::vector<std::string>& findings) {
  for (std::size_t key = 0; key < best->settings.size(); ++key) {
    if (changes_the_work(best->settings[key].key) != of_work) continue;
    const std::string text = trend_of(points, best, key, is_code_fixed);
    if (!text.empty()) findings.push_back(prefix + text);
  }
}

void add_steps_back(const Points& points, std::vector<std::string>& findings) {
  std::vector<std::string> steps = steps_back(points);
  if (steps.empty()) return;
  const std::size_t more = steps.size() - std::min(steps.size(), most_listed);
  steps.resize(steps.size() - more);
  findings.push_back(
      fmt::format("A larger SRF is slower: {}{}. Unless srf.timed_access is set, the compiler's choices are "
                  "at fault, and the "
                  "machine could match the smaller one.",
                  fmt::join(steps, "; "), more > 0 ? fmt::format("; and {} more", more) : ""));
}

/// Nothing unless every point has a price, and the prices differ.
void add_least_energy(const Points& points, const Point* best, std::vector<std::string>& findings) {
  const std::string joules = "energy.total_joules";
  const std::string mm2 = "area.total_mm2";
  if (!std::ranges::all_of(points, [&](const Point* each) { return figure(each, joules) > 0; }) ||
      std::max(spread(points, joules), spread(points, mm2)) < no_effect)
    return;
  const Point* least = std::ranges::min(points, {}, [&](const Point* each) { return figure(each, joules); });
  const auto price = [&](const Point* point) {
    return fmt::format("{} on {:.1f} mm2", energy(figure(point, joules)), figure(point, mm2));
  };
  findings.push_back(fmt::format("Least energy: {}, with {}{}.", shown(least->settings), price(least),
                                 least == best ? "" : "; the best takes " + price(best)));
}

/// Times compare only between points that do the same work, and rates between all.
void add_findings(const Points& points, bool is_code_fixed, bool is_suite,
                  std::vector<std::string>& findings) {
  const std::vector<Points> problems = grouped_by(points, changes_the_work);
  if (problems.size() > 1) {
    const Point* best =
        std::ranges::max(points, {}, [](const Point* each) { return figure(each, "gflops"); });
    findings.push_back(figure(best, "gflops") > 0 ? describe("Best rate", best)
                                                  : describe("Best time", fastest(points)));
    add_trends(points, best, true, is_code_fixed, "", findings);
    if (problems.size() == points.size()) return;
  }
  for (std::size_t i = 0; i < std::min(problems.size(), most_listed); ++i) {
    const Point* best = fastest(problems[i]);
    if (!is_suite) findings.push_back(describe("Best", best));
    add_trends(problems[i], best, false, is_code_fixed,
               is_suite ? fmt::format("For {}, ", shown(settings_where(best, changes_the_work))) : "",
               findings);
    if (!is_suite) add_least_energy(problems[i], best, findings);
  }
  if (problems.size() > most_listed)
    findings.push_back(fmt::format("{} more problems are not summarised.", problems.size() - most_listed));
}

/// Messages that differ only in their numbers are told once, and long ones only in part.
void add_messages(const std::vector<Point>& points, std::vector<std::string>& findings) {
  std::vector<std::pair<std::string, Points>> kinds;
  for (const Point& point : points) {
    if (point.text("message").empty()) continue;
    std::string kind = point.text("status") + point.text("message");
    std::erase_if(kind, [](unsigned char each) { return std::isalpha(each) == 0; });
    kind.resize(std::min(kind.size(), longest_message / 2));
    auto known = std::ranges::find(kinds, kind, &std::pair<std::string, Points>::first);
    if (known == kinds.end()) known = kinds.insert(known, {kind, {}});
    known->second.push_back(&point);
  }
  std::stable_partition(kinds.begin(), kinds.end(),
                        [](const auto& each) { return !each.second.front()->has(Status::ok); });
  for (const auto& [kind, where] : std::span(kinds).first(std::min(kinds.size(), most_listed))) {
    std::string text = where.front()->text("message");
    const std::size_t end = text.find("; ", longest_message);
    if (end != std::string::npos) text.replace(end, std::string::npos, "; ...");
    findings.push_back(
        fmt::format("At {}{}: {}{}", shown(where.front()->settings),
                    where.size() > 1 ? fmt::format(", and likewise at {} more", where.size() - 1) : "",
                    where.front()->has(Status::ok) ? "" : where.front()->text("status") + ": ", text));
  }
}

/// Of those that have run.
std::map<std::string, int> count_by_version(const std::vector<Point>& points) {
  std::map<std::string, int> counts;
  for (const Point& point : points) {
    if (point.number("cycles")) ++counts[point.text("version")];
  }
  return counts;
}

}  // namespace

std::vector<std::string> summarise(const std::vector<Point>& as_run, bool is_code_fixed, bool is_suite) {
  const bool times_itself = warning_of_changing_work(as_run).has_value();
  const std::vector<Point> points = with_comparable_times(as_run);
  const Points good = good_ones(points);
  std::string tally = fmt::format("{} point{}", points.size(), points.size() == 1 ? "" : "s");
  for (const auto& [status, word] :
       {std::pair(Status::infeasible, "infeasible"), std::pair(Status::failed, "failed")}) {
    const auto number =
        std::ranges::count_if(points, [wanted = status](const Point& each) { return each.has(wanted); });
    if (number > 0) tally += fmt::format(", {} {}", number, word);
  }
  std::vector<std::string> findings = {tally + "."};
  if (const std::size_t versions = count_by_version(points).size(); versions > 1)
    findings.front() +=
        fmt::format(" They are from {} versions of sf95c, whose figures may not compare.", versions);
  if (times_itself) findings.front() += " The work changes, so times are compared for each operation.";
  if (!good.empty()) {
    add_findings(good, is_code_fixed, is_suite, findings);
    add_steps_back(good, findings);
  }
  add_messages(points, findings);
  return findings;
}

std::optional<std::string> warning_of_versions(const std::vector<Point>& points) {
  std::vector<std::string> parts;
  for (const auto& [other, number] : count_by_version(points)) {
    if (other != version()) parts.push_back(fmt::format("{} from sf95c {}", number, other));
  }
  if (parts.empty()) return std::nullopt;
  return fmt::format(
      "some points are from another version: {}, and this is {}\n"
      "versions differ in their cycles and in what gflops counts, so a best point or a knee among them may "
      "be false\n"
      "to run those points again, delete their rows or leave out --resume",
      fmt::join(parts, ", "), version());
}

}  // namespace sf95c::report
