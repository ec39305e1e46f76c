#include "driver/report/sweep/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "driver/report/figures.h"
#include "driver/report/sweep/front.h"

namespace sf95c::report {
namespace {

/// Of the table for people.
struct Column {
  std::string heading;
  std::size_t width = 0;
  std::string cell;
  std::string (*format)(double) = nullptr;  ///< Null for a word.

  std::string text_of(const Point& point) const {
    if (point.text(cell).empty()) return "-";
    return format != nullptr ? format(point.number(cell).value_or(0)) : point.text(cell);
  }
};

std::vector<Column> figure_columns() {
  const auto count = [](double number) { return grouped(std::llround(number)); };
  return {{"seconds", 10, "seconds", [](double number) { return fmt::format("{:#.4g}", number); }},
          {"cycles", 13, "cycles", count},
          {"predicted", 13, "predicted_cycles", count},
          {"GFLOPS", 6, "gflops", [](double number) { return fmt::format("{:.3f}", number); }},
          {"memory words", 12, "words.memory", count},
          {"limit", 7, "limit"},
          {"strip", 6, "strip.size"},
          {"set by", 12, "strip.limited_by"},
          {"mm2", 6, "area.total_mm2", [](double number) { return fmt::format("{:.1f}", number); }},
          {"energy", 9, "energy.total_joules", energy}};
}

}  // namespace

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

bool sets_the_clock(std::string_view key) {
  return key == "clock_mhz" || key == "machine";
}

Layout table_layout(const std::vector<Override>& widest, bool has_front) {
  std::vector<Column> columns = figure_columns();
  if (std::ranges::none_of(widest, sets_the_clock, &Override::key))
    std::erase_if(columns, [](const Column& each) { return each.cell == "seconds"; });
  if (has_front) columns.push_back({std::string(front_name), 6, std::string(front_name)});
  std::string head;
  std::vector<std::size_t> key_widths;
  for (const Override& each : widest) {
    key_widths.push_back(std::max(each.key.size(), shown(each).size()));
    head += fmt::format("  {:>{}}", each.key, key_widths.back());
  }
  for (const Column& column : columns) head += fmt::format("  {:>{}}", column.heading, column.width);
  return {head.substr(2) + "\n", [columns, key_widths](const Point& point) {
            std::string text;
            for (std::size_t key = 0; key < key_widths.size(); ++key)
              text += fmt::format("  {:>{}}", shown(point.settings[key]), key_widths[key]);
            for (const Column& column : point.number("cycles") ? columns : std::vector<Column>{})
              text += fmt::format("  {:>{}}", column.text_of(point), column.width);
            if (!point.has(Status::ok))
              text += fmt::format("  {}: {}", point.text("status"), point.text("message"));
            return text.substr(2) + "\n";
          }};
}

}  // namespace sf95c::report
