#include "driver/sweep/resume.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "driver/files.h"
#include "report/sweep/layout.h"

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
                           : theirs->machine != ours.machine ? "from another machine"
                           : theirs->options != ours.options ? "from a run with other options or arguments"
                           : theirs->input != 0 && theirs->input != study.origin(point.settings, true).input
                               ? "from a run with other standard input"
                               : nullptr;
  if (difference != nullptr)
    throw Unreadable(
        fmt::format("its point {} is {}\n{}", report::shown(point.settings), difference, remedy));
}

}  // namespace

std::vector<Point> earlier_points(const std::string& path, bool is_csv, const std::vector<SweptKey>& keys,
                                  Study& study) {
  if (!std::filesystem::exists(path)) return {};
  std::vector<std::map<std::string, std::string>> spellings(keys.size());
  for (std::size_t key = 0; key < keys.size(); ++key) {
    for (const std::string& value : keys[key].values)
      spellings[key][report::identity_of({{"", value}})] = value;
  }
  try {
    const std::string text = read_file(path).text;
    std::vector<Point> points = is_csv ? report::read_csv(text) : report::read_json(text);
    for (Point& point : points) {
      respell(point, keys, spellings);
      check_origin(point, study);
    }
    return points;
  } catch (const Unreadable& error) {
    throw failure(Exit::bad_input, fmt::format("cannot resume {}: {}", path, error.what()));
  }
}

}  // namespace sf95c::driver
