#include "driver/report/sweep/groups.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "driver/report/figures.h"

namespace sf95c::report {
namespace {

/// Other mappings of the same loops add some operations, for halos and partial sums.
constexpr double same_work = 1.1;

double work_of(const Point* point) {
  const double flops = figure(point, "flops.source");
  return flops > 0 ? flops : figure(point, "operations");
}

}  // namespace

double figure(const Point* point, const std::string& name) {
  return point->number(name).value_or(0);
}

std::vector<Override> settings_where(const Point* point, const KeyTest& is_wanted) {
  std::vector<Override> settings = point->settings;
  std::erase_if(settings, [&](const Override& each) { return !is_wanted(each.key); });
  return settings;
}

std::vector<Points> grouped_by(const Points& points, const KeyTest& is_wanted) {
  std::map<std::string, std::size_t> numbers;
  std::vector<Points> groups;
  for (const Point* point : points) {
    const auto [entry, is_new] =
        numbers.try_emplace(identity_of(settings_where(point, is_wanted)), groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(point);
  }
  return groups;
}

double spread(const Points& points, const std::string& name) {
  const auto [least, most] =
      std::ranges::minmax(points, {}, [&](const Point* each) { return figure(each, name); });
  return figure(most, name) == 0 ? 1 : figure(most, name) / figure(least, name);
}

Points good_ones(const std::vector<Point>& points) {
  Points good;
  for (const Point& point : points) {
    if (point.has(Status::ok)) good.push_back(&point);
  }
  return good;
}

const Point* fastest(const Points& points) {
  return std::ranges::min(points, {}, [](const Point* each) {
    return std::pair(figure(each, "seconds"),
                     figure(each, "cycles"));  // a spreadsheet may have rounded the first
  });
}

std::optional<std::string> warning_of_changing_work(const std::vector<Point>& points) {
  for (const Points& problem : grouped_by(good_ones(points), changes_the_work)) {
    if (figure(problem.front(), "clock_reads") == 0) continue;

    const auto [least, most] = std::ranges::minmax(problem, {}, work_of);
    if (spread(problem, "clock_reads") == 1 && work_of(most) <= same_work * work_of(least)) continue;
    return fmt::format(
        "the program reads the clock, and its work changes from {} operations at {} to {} at {}\n"
        "if it times itself, its cycles do not compare: compare gflops, or fix the work with --measure-count",
        grouped(std::llround(work_of(least))), shown(least->settings), grouped(std::llround(work_of(most))),
        shown(most->settings));
  }
  return std::nullopt;
}

std::vector<Point> with_comparable_times(std::vector<Point> points) {
  if (!warning_of_changing_work(points)) return points;
  const double first = std::max(work_of(good_ones(points).front()), 1.0);
  for (Point& each : points)
    each.cells["seconds"] = fmt::to_string(figure(&each, "seconds") * first / std::max(work_of(&each), 1.0));
  return points;
}

}  // namespace sf95c::report
