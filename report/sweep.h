#pragma once

// The results of a sweep, and their views. docs/sweeps.md describes them.

#include <optional>
#include <string>
#include <vector>

#include "report/result.h"

namespace sf95c::report {

struct Point {
  enum class Status {
    ok,
    infeasible,  ///< The machine cannot exist, or the program does not fit it.
    failed,
  };
  std::vector<Override> settings;  ///< Of the swept keys.
  Status status = Status::ok;
  std::string message;
  std::optional<Result> result;
};

std::string_view name_of(Point::Status status);

std::string to_table(const std::vector<Point>& points);
std::string to_csv(const std::vector<Point>& points);

}  // namespace sf95c::report
