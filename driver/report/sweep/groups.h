#pragma once

// Sets of points that can be compared.

#include <functional>

#include "driver/report/sweep/point.h"

namespace sf95c::report {

using Points = std::vector<const Point*>;
using KeyTest = std::function<bool(const std::string& key)>;

// As factors of the time.
constexpr double no_effect = 1.01;
constexpr double near_best = 1.05;

/// 0 if it has none.
double figure(const Point* point, const std::string& name);

std::vector<Override> settings_where(const Point* point, const KeyTest& is_wanted);

/// The points that agree in those keys, in the order of their first ones.
std::vector<Points> grouped_by(const Points& points, const KeyTest& is_wanted);

/// The largest over the least; 1 if all are 0.
double spread(const Points& points, const std::string& name);

Points good_ones(const std::vector<Point>& points);
const Point* fastest(const Points& points);

/// If the program reads the clock and does other work where only the machine or the compiling differs.
std::optional<std::string> warning_of_changing_work(const std::vector<Point>& points);

/// In that case, each has the `seconds` that it would take for the work of the first.
std::vector<Point> with_comparable_times(std::vector<Point> points);

}  // namespace sf95c::report
