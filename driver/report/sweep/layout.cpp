#include "driver/report/sweep/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "driver/report/figures.h"

namespace sf95c::report {

std::string Layout::whole(const std::vector<Point>& points) const {
  std::string text = head;
  for (const Point& point : points) text += (&point == points.data() ? "" : separator) + row(point);
  return text + tail;
}

Layout json_layout() {
  return {"[\n", [](const Point& point) { return point.record; }, ",\n", "\n]\n"};
}

bool starts_a_sweep(std::string_view start) {
  constexpr std::size_t nowhere = std::string_view::npos;
  if (start.find('[') < start.find('{') && start.find('[') == start.find_first_not_of(" \t\r\n\xef\xbb\xbf"))
    return start.find("\"sweep\"") != nowhere;
  const std::string_view heading = start.substr(0, start.find('\n'));
  const std::size_t status = heading.find("status");
  return status != nowhere && status > 0 &&
         heading.find("origin", status) != nowhere;  // a single run has no keys
}

std::vector<Point> read_json(const std::string& text) {
  std::optional<std::vector<Point>> points = points_of_json(text);
  constexpr std::string_view end_of_record = "\n  }";
  const std::size_t end = text.rfind(end_of_record);
  if (!points && end != std::string::npos)
    points = points_of_json(text.substr(0, end + end_of_record.size()) + "]");
  if (points) return *points;
  constexpr std::string_view start = "[\n  {\n";
  if (end == std::string::npos && (text.starts_with(start) || start.starts_with(text))) return {};
  throw Unreadable("it is not the JSON of a sweep\nname the file that the sweep wrote");
}

Layout table_layout(const std::vector<Override>& widest) {
  std::vector<std::pair<std::string, std::size_t>> columns;
  columns.reserve(widest.size());
  for (const Override& each : widest)
    columns.emplace_back(each.key, std::max(each.key.size(), shown(each).size()));
  columns.insert(columns.end(), {{"cycles", 13},
                                 {"predicted", 13},
                                 {"GFLOPS", 6},
                                 {"memory words", 12},
                                 {"limit", 7},
                                 {"strip", 6},
                                 {"set by", 12},
                                 {"mm2", 6},
                                 {"energy", 9}});
  const auto line = [columns](const std::vector<std::string>& cells) {
    std::string text;
    for (std::size_t i = 0; i < cells.size(); ++i)
      text += fmt::format("{}{:>{}}", i == 0 ? "" : "  ", cells[i], columns[i].second);
    return text;
  };
  const auto row = [line](const Point& point) {
    std::vector<std::string> cells;
    for (const Override& each : point.settings) cells.push_back(shown(each));
    const auto count = [&](const char* name) {
      return point.number(name) ? grouped(std::llround(point.number(name).value_or(0))) : "-";
    };
    const auto word = [&](const char* name) { return point.text(name).empty() ? "-" : point.text(name); };
    if (point.number("cycles")) {
      cells.insert(
          cells.end(),
          {count("cycles"), count("predicted_cycles"),
           fmt::format("{:.3f}", point.number("gflops").value_or(0)), count("words.memory"), word("limit"),
           word("strip.size"), word("strip.limited_by"),
           point.number("watts") ? fmt::format("{:.1f}", point.number("area.total_mm2").value_or(0)) : "-",
           point.number("watts") ? energy(point.number("energy.total_joules").value_or(0)) : "-"});
    }
    return line(cells) + (point.has(Status::ok)
                              ? "\n"
                              : fmt::format("  {}: {}\n", point.text("status"), point.text("message")));
  };
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const auto& [name, width] : columns) names.push_back(name);
  return {line(names) + "\n", row};
}

}  // namespace sf95c::report
