#include <fmt/format.h>

#include <algorithm>

#include "driver/report/page/page.h"
#include "driver/report/page/shell.h"
#include "driver/report/sweep/front.h"
#include "driver/report/sweep/groups.h"
#include "driver/report/sweep/layout.h"
#include "driver/report/sweep/suite.h"

namespace sf95c::report {
namespace {

constexpr std::size_t room_for_points = 4'500'000;

std::vector<std::string> columns_shown() {
  std::vector<std::string> columns = {"status",
                                      "limit",
                                      "cycles",
                                      "predicted_cycles",
                                      "seconds",
                                      "gflops",
                                      "words.memory",
                                      "srf_peak_bytes",
                                      "strip.size",
                                      "strip.limited_by",
                                      "message",
                                      "area.total_mm2",
                                      "energy.total_joules",
                                      "watts",
                                      std::string(normalised_name),
                                      std::string(mean_name),
                                      std::string(knee_name),
                                      std::string(front_name)};
  std::ranges::copy_if(cell_names(), std::back_inserter(columns),
                       [](const std::string& name) { return name.find("_parts.") != std::string::npos; });
  return columns;
}

}  // namespace

/// A point is the numbers of its keys' values, and then its cells in those columns.
std::string sweep_page(const std::string& title, const std::vector<Point>& points,
                       const std::vector<std::string>& findings) {
  const std::size_t key_count = points.empty() ? 0 : points.front().settings.size();
  std::vector<std::map<std::string, std::size_t>> numbers(key_count);
  Json keys = Json::array();
  for (std::size_t key = 0; key < key_count; ++key) {
    const std::string& name = points.front().settings[key].key;
    keys.push_back({{"name", name},
                    {"values", Json::array()},
                    {"is_work", changes_the_work(name)},
                    {"is_clock", sets_the_clock(name)}});
  }
  const std::vector<std::string> columns = columns_shown();
  Json parts;
  for (const cost::PartName& each : cost::part_names) parts[std::string(each.key)] = each.label;
  LimitedList rows(room_for_points);
  for (const Point& point : points) {
    Json row = Json::array();
    for (std::size_t key = 0; key < key_count; ++key) {
      const Override& setting = point.settings[key];
      const auto [entry, is_new] = numbers[key].try_emplace(identity_of({setting}), numbers[key].size());
      const std::optional<double> number = number_in(setting.value);
      if (is_new)
        keys[key]["values"].push_back(
            {{"label", shown(setting)}, {"number", number ? Json(*number) : Json()}});
      row.push_back(entry->second);
    }
    for (const std::string& name : columns) {
      const std::string cell = point.text(name);
      std::optional<double> number = number_in(cell);
      if (number && name.find("_parts.") != std::string::npos)
        number = number_in(fmt::format("{:.3g}", *number));
      row.push_back(cell.empty() ? Json() : number ? Json(*number) : Json(cell));
    }
    if (!rows.add(std::move(row))) break;
  }
  return page_of({{"title", title},
                  {"findings", findings},
                  {"count", points.size()},
                  {"near_best", near_best},
                  {"keys", keys},
                  {"columns", columns},
                  {"parts", parts},
                  {"points", rows.json()["items"]}},
                 {"elements.js", "scales.js", "figure.js", "points.js", "curves.js", "heat_map.js",
                  "suite.js", "front.js", "sweep.js"});
}

}  // namespace sf95c::report
