#include "driver/report/sweep/suite.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "driver/report/figures.h"
#include "driver/report/sweep/groups.h"

namespace sf95c::report {
namespace {

constexpr std::size_t most_tabled_designs = 40;

bool is_of_design(const std::string& key) {
  return !changes_the_work(key);
}

double geometric_mean(const std::vector<double>& values) {
  double logarithms = 0;
  for (const double each : values) logarithms += std::log(each);
  return std::exp(logarithms / static_cast<double>(values.size()));
}

/// With a program's stem, if no other has the same.
std::vector<std::string> short_names(const std::vector<std::vector<Override>>& problems) {
  const auto names_by = [&](bool takes_stems) {
    std::vector<std::string> names;
    for (const std::vector<Override>& problem : problems) {
      std::vector<std::string> values;
      values.reserve(problem.size());
      for (const auto& [key, value] : problem)
        values.push_back(key == "program" && takes_stems ? std::filesystem::path(value).stem().string()
                                                         : value);
      names.push_back(fmt::to_string(fmt::join(values, " ")));
    }
    return names;
  };
  const std::vector<std::string> names = names_by(true);
  return std::set(names.begin(), names.end()).size() == names.size() ? names : names_by(false);
}

std::string against(double value, double other) {
  return fmt::format("{:.1f}% {}", 100 * std::abs(value / other - 1), value < other ? "less" : "more");
}

}  // namespace

Suite::Suite(const std::vector<Point>& as_run) {
  const std::vector<Point> points = with_comparable_times(as_run);
  Points good = good_ones(points);
  std::erase_if(good, [](const Point* each) { return figure(each, "seconds") <= 0; });
  for (const Points& problem : grouped_by(good, changes_the_work)) {
    problems_.push_back(settings_where(problem.front(), changes_the_work));
    const double least = figure(fastest(problem), "seconds");
    for (const Point* point : problem)
      times_[identity_of(point->settings)] = figure(point, "seconds") / least;
  }
  for (const Points& runs : grouped_by(good, is_of_design)) {
    if (runs.size() < problems_.size()) {
      ++incomplete_designs_;
      continue;
    }
    Design design{.settings = settings_where(runs.front(), is_of_design),
                  .times = std::vector<double>(problems_.size()),
                  .mm2 = figure(runs.front(), "area.total_mm2")};
    std::vector<double> joules;
    for (const Point* run : runs) {
      const std::string problem = identity_of(settings_where(run, changes_the_work));
      design.times[std::ranges::find(problems_, problem, identity_of) - problems_.begin()] =
          times_.at(identity_of(run->settings));
      joules.push_back(figure(run, "energy.total_joules"));
    }
    design.mean = geometric_mean(design.times);
    design.joules = geometric_mean(joules);
    numbers_[identity_of(design.settings)] = designs_.size();
    designs_.push_back(std::move(design));
  }
  if (!designs_.empty()) choose_knee();
}

/// The smallest chip that is nearly as fast as any; among equal chips, the one with the least values.
void Suite::choose_knee() {
  best_ = std::ranges::min_element(designs_, {}, &Design::mean) - designs_.begin();
  const auto order = [&](const Design& design) {
    std::vector<double> parts = {design.mean <= near_best * designs_[best_].mean ? 0.0 : 1.0, design.mm2};
    for (const Override& each : design.settings) parts.push_back(number_in(each.value).value_or(0));
    parts.push_back(design.mean);
    return parts;
  };
  knee_ = std::ranges::min_element(designs_, {}, order) - designs_.begin();
}

Marks Suite::marks_of(const Point& point) const {
  const auto time = times_.find(identity_of(point.settings));
  const auto design = numbers_.find(identity_of(settings_where(&point, is_of_design)));
  const bool has_design = design != numbers_.end();
  return {{std::string(normalised_name), time != times_.end() ? fmt::to_string(time->second) : "null"},
          {std::string(mean_name), has_design ? fmt::to_string(designs_[design->second].mean) : "null"},
          {std::string(knee_name), has_design && design->second == knee_ ? "true" : "false"}};
}

std::string Suite::table() const {
  if (designs_.size() > most_tabled_designs) return "";
  std::vector<std::vector<std::string>> rows(1);
  for (const Override& each : designs_.front().settings) rows[0].push_back(each.key);
  std::ranges::copy(short_names(problems_), std::back_inserter(rows[0]));
  rows[0].insert(rows[0].end(), {"geometric mean", "mm2"});
  for (const Design& design : designs_) {
    std::vector<std::string>& row = rows.emplace_back();
    for (const Override& each : design.settings) row.push_back(shown(each));
    for (const double time : design.times) row.push_back(fmt::format("{:.2f}", time));
    row.insert(row.end(), {fmt::format("{:.3f}", design.mean),
                           design.mm2 > 0 ? fmt::format("{:.1f}", design.mm2) : "-"});
  }
  std::string text = "Each program's time, over its best:\n";
  for (std::size_t number = 0; number < rows.size(); ++number) {
    for (std::size_t column = 0; column < rows[0].size(); ++column) {
      const auto width_of = [&](const std::vector<std::string>& each) { return each[column].size(); };
      text += fmt::format("{}{:>{}}", column == 0 ? "" : "  ", rows[number][column],
                          width_of(*std::ranges::max_element(rows, {}, width_of)));
    }
    text += number == knee_ + 1 ? "  knee\n" : number == best_ + 1 ? "  best\n" : "\n";
  }
  return text;
}

std::string Suite::price_of_knee() const {
  const Design& knee = designs_[knee_];
  const Design& smallest = *std::ranges::min_element(designs_, {}, &Design::mm2);
  const Design& best = designs_[best_];
  if (smallest.mm2 <= 0) return "";
  std::string text = fmt::format(" It takes {:.1f} mm2.", knee.mm2);
  if (knee.mm2 > smallest.mm2) {
    text += fmt::format(
        " Against the smallest chip ({}) that is {} area, for {:.2f} times the speed and {} energy.",
        shown(smallest.settings), against(knee.mm2, smallest.mm2), smallest.mean / knee.mean,
        against(knee.joules, smallest.joules));
  }
  if (best.mm2 > knee.mm2)
    text += fmt::format(" The best takes {} area for {} time.", against(best.mm2, knee.mm2),
                        against(best.mean, knee.mean));
  return text;
}

std::vector<std::string> Suite::findings() const {
  const Design& best = designs_[best_];
  const Design& worst = *std::ranges::max_element(designs_, {}, &Design::mean);
  std::vector<std::string> found = {
      fmt::format("In the geometric mean of the {} programs, {} is best, and {} takes {:.2f} times as long.",
                  problems_.size(), shown(best.settings), shown(worst.settings), worst.mean / best.mean)};
  if (worst.mean < no_effect * best.mean)
    found = {fmt::format("In the geometric mean of the {} programs, the designs differ by less than 1%.",
                         problems_.size())};
  if (incomplete_designs_ > 0)
    found.back() += fmt::format(
        " The mean leaves out {} of the designs, on which some program has no result.", incomplete_designs_);
  const bool is_largest = std::ranges::all_of(designs_, [&](const Design& each) {
    return &each == &designs_[knee_] || each.mm2 < designs_[knee_].mm2;
  });
  found.push_back(fmt::format(
      "The suite's knee is {}, the {} within {:.0f}% of the best.{}{}", shown(designs_[knee_].settings),
      std::ranges::count(designs_, best.mm2, &Design::mm2) == std::ssize(designs_) ? "least"
                                                                                   : "smallest chip",
      100 * (near_best - 1), price_of_knee(),
      is_largest ? " It is also the largest, so the real knee may lie beyond this range." : ""));
  return found;
}

}  // namespace sf95c::report
