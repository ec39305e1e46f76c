#include "driver/report/sweep/front.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "driver/report/sweep/groups.h"
#include "driver/report/sweep/suite.h"

namespace sf95c::report {
namespace {

using Scores = std::vector<double>;

/// Empty if it lacks one.
Scores scores_of(const Point& point, const std::vector<std::string>& names) {
  Scores scores;
  for (const std::string& name : names) {
    const auto swept = std::ranges::find(point.settings, name, &Override::key);
    const std::optional<double> score =
        swept != point.settings.end() ? number_in(swept->value) : point.number(name);
    if (!score) return {};
    scores.push_back(*score);
  }
  return scores;
}

bool beats(const Scores& one, const Scores& other) {
  return one != other && std::ranges::equal(one, other, std::less_equal{});
}

}  // namespace

/// In lexicographic order, only an earlier point can beat one, and then one of the front does.
std::vector<bool> front_of(const std::vector<Point>& points, const std::vector<std::string>& names) {
  std::vector<bool> marks(points.size());
  for (const Points& problem : grouped_by(good_ones(points), changes_the_work)) {
    std::multimap<Scores, const Point*> sorted;
    for (const Point* point : problem) sorted.emplace(scores_of(*point, names), point);
    sorted.erase(Scores{});
    std::vector<Scores> front;
    for (const auto& entry : sorted) {
      if (std::ranges::any_of(front, [&](const Scores& each) { return beats(each, entry.first); })) continue;
      front.push_back(entry.first);
      marks[entry.second - points.data()] = true;
    }
  }
  return marks;
}

std::string describe_front(const std::vector<Point>& points, const std::vector<std::string>& names) {
  Points front = good_ones(points);
  std::erase_if(front, [](const Point* each) { return each->text(std::string(front_name)) != "true"; });

  // A suite's mean and the area belong to a design, which has a point for each problem.
  const auto is_of_a_design = [](const std::string& name) {
    return name == mean_name || name.starts_with("area.");
  };
  const bool is_of_designs = !front.empty() && std::ranges::count(names, mean_name) > 0 &&
                             std::ranges::all_of(names, is_of_a_design);
  if (is_of_designs) front = grouped_by(front, changes_the_work).front();
  const auto tells_apart = [&](const std::string& key) { return !is_of_designs || !changes_the_work(key); };
  std::string text = fmt::format("The front in {} has {} of the {}", fmt::join(names, " and "), front.size(),
                                 is_of_designs ? "designs" : "points");
  if (front.empty()) return text + ".";
  if (grouped_by(front, changes_the_work).size() > 1) return text + ", among those that do the same work.";
  const auto [least, most] =
      std::ranges::minmax(front, {}, [&](const Point* each) { return scores_of(*each, names); });
  const auto end = [&](const Point* point) {
    std::vector<std::string> figures;
    for (const double score : scores_of(*point, names))
      figures.push_back(fmt::format("{} {:.4g}", names[figures.size()], score));
    return fmt::format("{} ({})", shown(settings_where(point, tells_apart)), fmt::join(figures, ", "));
  };
  return front.size() == 1 ? fmt::format("{}: {}.", text, end(least))
                           : fmt::format("{}, from {} to {}.", text, end(least), end(most));
}

}  // namespace sf95c::report
