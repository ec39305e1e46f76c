#pragma once

// One point of a sweep. docs/sweeps.md describes its figures.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "driver/report/result.h"

namespace sf95c::report {

enum class Status {
  ok,
  infeasible,  ///< The machine cannot exist, or the program does not fit it.
  failed,
};

/// It holds what a file of points holds, so one that is read back serves like one that has just run.
struct Point {
  std::vector<Override> settings;            ///< Of the swept keys.
  std::map<std::string, std::string> cells;  ///< By the names of the CSV's other columns. Empty is null.
  std::string record;                        ///< Its JSON, unless it was read from a CSV.

  std::string text(const std::string& name) const;
  std::optional<double> number(const std::string& name) const;
  bool has(Status status) const;
};

/// Cells that are worked out from all the points, once they have run. Each value is JSON.
using Marks = std::map<std::string, std::string>;

/// With those cells, in its record too.
Point with_marks(Point point, const Marks& marks);
Point without_cells(Point point, const std::vector<std::string>& names);

struct Verdict {
  Status status = Status::ok;
  std::string message;
  std::optional<Result> result;
  std::string data_files;  ///< Those that the run depended on, with their checksums.
};

Point make_point(const std::vector<Override>& settings, const Verdict& verdict, const std::string& origin);

/// The points of a JSON array, with their settings in the order of the text. Nothing if it is no such array.
std::optional<std::vector<Point>> points_of_json(const std::string& text);

/// What --dry-run prints.
struct Plan {
  std::size_t count = 0;
  std::map<std::size_t, std::vector<Override>> to_run;  ///< Numbered from 0 here, and from 1 in the JSON.
  std::set<std::string> files;
  std::set<std::string> machine_files;
};

std::string to_json(const Plan& plan);

/// The names of the cells that this version fills.
const std::vector<std::string>& cell_names();

/// Those of them that are numbers.
const std::vector<std::string>& figure_names();

/// What is known of a machine before any run: its keys and its area, under their dotted names.
std::map<std::string, std::string> design_cells(const Machine& machine);

/// If the whole text is one.
std::optional<double> number_in(std::string_view text);

/// Equal for settings of one point: 1e3 and 1000 are one value, unless the key takes text.
std::string identity_of(const std::vector<Override>& settings);

/// Whether the spelling of the key's values matters, as it does between 1 and 1.0 for a macro.
bool takes_text(std::string_view key);

/// With U+FFFD for each byte that is not UTF-8.
std::string as_utf8(const std::string& text);

/// The value as people read it, such as "64KiB".
std::string shown(const Override& setting);

/// As in "srf.size=64KiB, strip-size=512".
std::string shown(const std::vector<Override>& settings);

/// Whether the key changes what is computed, and not how.
bool changes_the_work(std::string_view key);

}  // namespace sf95c::report
