#include "driver/sweep/resume.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "driver/files.h"
#include "driver/report/sweep/layout.h"
#include "driver/sweep/conclusions.h"
#include "driver/sweep/data_files.h"

namespace sf95c::driver {
namespace {

using report::Point;
using report::Unreadable;

constexpr const char* remedy = "repeat the command that began it, or name another file";

/// Puts the settings in the order of the keys, and spells each value as the command does.
void respell(Point& point, const std::vector<SweptKey>& keys,
             const std::vector<std::map<std::string, std::string>>& spellings) {
  std::vector<Override> settings;
  for (std::size_t key = 0; key < keys.size(); ++key) {
    const auto found = std::ranges::find(point.settings, keys[key].key, &Override::key);
    if (found == point.settings.end()) break;
    const auto spelling = spellings[key].find(report::identity_of({*found}));
    settings.push_back({found->key, spelling != spellings[key].end() ? spelling->second : found->value});
  }
  if (settings.size() != keys.size() || settings.size() != point.settings.size()) {
    std::vector<std::string> theirs;
    for (const Override& each : point.settings) theirs.push_back(each.key);
    throw Unreadable(fmt::format("it sweeps other keys: {}\n{}",
                                 theirs.empty() ? "none" : fmt::to_string(fmt::join(theirs, ", ")), remedy));
  }
  point.settings = std::move(settings);
}

void check_origin(const Point& point, Study& study) {
  const std::optional<report::Origin> theirs = report::origin_in(point.text("origin"));
  if (!theirs) {
    throw Unreadable(
        fmt::format("the point {} has no origin that this version can read\nthe column or key 'origin' must "
                    "stay as it was written",
                    report::shown(point.settings)));
  }
  const report::Origin ours = study.origin(point.settings, false);
  const char* difference = theirs->program != ours.program
                               ? "from another program, or from other sources of it"
                           : !study.is_machine_of(*theirs, point.settings) ? "from another machine"
                           : theirs->options != ours.options ? "from a run with other options or arguments"
                           : theirs->input != 0 && theirs->input != study.origin(point.settings, true).input
                               ? "from a run with other standard input"
                               : nullptr;
  if (difference != nullptr)
    throw Unreadable(
        fmt::format("its point {} is {}\n{}", report::shown(point.settings), difference, remedy));
}

/// The summary would leave such a row out without a word.
void check_cells(const Point& point) {
  using report::Status;
  if (point.has(Status::infeasible) || point.has(Status::failed)) return;
  const char* name = !point.has(Status::ok) ? "status" : !point.number("cycles") ? "cycles" : nullptr;
  if (name == nullptr) return;
  throw Unreadable(fmt::format("its point {} has '{}' for {}\nwrite that as sf95c did, or delete the row",
                               report::shown(point.settings), point.text(name), name));
}

/// A point may have failed for want of a file, and has no figures to mix with others.
void check_data(const Point& point, DataFiles& files) {
  if (!point.has(report::Status::ok)) return;
  if (const std::optional<std::string> name = files.changed_in(point.text("data_files"))) {
    throw Unreadable(
        fmt::format("the data file {} has changed since its point {} ran\n"
                    "put that back as it was, or name another file for the results",
                    *name, report::shown(point.settings)));
  }
}

/// Only the first of two rows for one point is kept. A spreadsheet makes such twins of 1.1 and 1.10.
void check_twins(const std::vector<Point>& points) {
  std::map<std::string, const Point*> firsts;
  for (const Point& point : points) {
    const Point* first = firsts.try_emplace(report::identity_of(point.settings), &point).first->second;
    if (first->number("cycles") == point.number("cycles")) continue;
    throw Unreadable(
        fmt::format("it has two rows for the point {}, and their cycles differ\n"
                    "delete one, or write its values as they were swept",
                    report::shown(point.settings)));
  }
}

}  // namespace

std::vector<Point> earlier_points(const std::string& path, bool is_csv, const std::vector<SweptKey>& keys,
                                  Study& study) {
  if (!std::filesystem::exists(path)) return {};
  std::vector<std::map<std::string, std::string>> spellings(keys.size());
  for (std::size_t key = 0; key < keys.size(); ++key) {
    for (const std::string& value : keys[key].values)
      spellings[key][report::identity_of({{keys[key].key, value}})] = value;
  }
  try {
    const std::string text = read_stored_file(path);
    std::vector<Point> points = is_csv ? report::read_csv(text) : report::read_json(text);
    DataFiles files;
    for (Point& point : points) {
      point = report::without_cells(std::move(point), all_mark_names());
      respell(point, keys, spellings);
      check_origin(point, study);
      check_cells(point);
      check_data(point, files);
    }
    check_twins(points);
    return points;
  } catch (const Unreadable& error) {
    throw failure(Exit::bad_input, fmt::format("cannot resume {}: {}", path, error.what()));
  }
}

}  // namespace sf95c::driver
