#pragma once

// How points are written one at a time, and read back.

#include <functional>
#include <stdexcept>

#include "driver/report/sweep/point.h"

namespace sf95c::report {

/// A whole text is the head, the rows with separators between them, and the tail.
struct Layout {
  std::string head;
  std::function<std::string(const Point&)> row;
  std::string separator;
  std::string tail;

  std::string whole(const std::vector<Point>& points) const;
};

/// It has columns for the `marks`, and for any other cells of the `earlier` points too.
Layout csv_layout(const std::vector<std::string>& keys, const std::vector<std::string>& marks = {},
                  const std::vector<Point>& earlier = {});
Layout json_layout();

/// For people. `widest` has the longest value of each key.
Layout table_layout(const std::vector<Override>& widest, bool has_front);

/// Whether the key may change the clock, so that cycles no longer compare.
bool sets_the_clock(std::string_view key);

/// The message gives the cause, and a remedy on a second line.
struct Unreadable : std::runtime_error {
  using runtime_error::runtime_error;
};

/// Whether a text starts like the CSV or the JSON of a sweep, even as another program has saved it.
bool starts_a_sweep(std::string_view start);

struct CsvRow {
  int line = 0;
  std::vector<std::string> cells;
  bool has_end = false;  ///< Of its line.
};

std::vector<CsvRow> rows_of_csv(std::string_view text);

// These leave out a last point that was cut short. They throw `Unreadable`.
std::vector<Point> read_csv(std::string_view text);
std::vector<Point> read_json(const std::string& text);

}  // namespace sf95c::report
