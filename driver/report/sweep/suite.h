#pragma once

// A sweep over several programs, as one. docs/sweeps.md defines its figures.

#include "driver/report/sweep/point.h"

namespace sf95c::report {

// The cells that a suite adds to its points.
constexpr std::string_view normalised_name = "normalised";
constexpr std::string_view mean_name = "geometric_mean";
constexpr std::string_view knee_name = "knee";

/// A problem is a value of the keys that change the work, and a design one of the others.
class Suite {
 public:
  explicit Suite(const std::vector<Point>& as_run);

  /// Whether several problems have run on several designs.
  bool is_comparable() const { return problems_.size() > 1 && designs_.size() > 1; }

  /// Null where a point, or its design, has no such figure.
  Marks marks_of(const Point& point) const;

  // Only if it is comparable.
  std::string table() const;
  std::vector<std::string> findings() const;

 private:
  struct Design {
    std::vector<Override> settings;
    std::vector<double> times;  ///< By problem, each over that problem's least.
    double mean = 0;
    double mm2 = 0;
    double joules = 0;  ///< The geometric mean.
  };

  void choose_knee();
  std::string price_of_knee() const;

  std::vector<std::vector<Override>> problems_;
  std::vector<Design> designs_;                 ///< Those on which every problem has run.
  std::map<std::string, std::size_t> numbers_;  ///< Of the designs, by identity.
  std::map<std::string, double> times_;         ///< Of the points, by identity.
  std::size_t incomplete_designs_ = 0;
  std::size_t best_ = 0;
  std::size_t knee_ = 0;
};

}  // namespace sf95c::report
