// The CSV of RFC 4180, with line feeds.

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "driver/report/sweep/layout.h"
#include "driver/report/sweep/origin.h"

namespace sf95c::report {
namespace {

using Row = std::vector<std::string>;

/// A spreadsheet would take such a text for a formula, unless it has one more apostrophe in front.
bool needs_guard(std::string_view text) {
  const std::size_t first = text.find_first_not_of('\'');
  return first != std::string_view::npos && text.find_first_of("=+-@\t\r") == first &&
         !number_in(text.substr(first));
}

std::string line_of(const Row& row) {
  std::string line;
  for (const std::string& cell : row) {
    const bool is_quoted = cell.find_first_of(",;\t\"\r\n") != std::string::npos;
    line += is_quoted ? "\"" : "";
    line += needs_guard(cell) ? "'" : "";
    for (const char each : cell) line.append(each == '"' ? 2 : 1, each);
    line += is_quoted ? "\"," : ",";
  }
  line.back() = '\n';
  return as_utf8(line);
}

/// Takes the next row from the front of the text, and tells whether its line has an end.
bool take_row(std::string_view& text, Row& row) {
  row.assign(1, "");
  for (bool is_quoted = false; !text.empty();) {
    const char each = text.front();
    text.remove_prefix(1);
    if (each == '"' && is_quoted && text.starts_with('"')) {
      row.back() += each;
      text.remove_prefix(1);
    } else if (each == '"') {
      is_quoted = !is_quoted;
    } else if (is_quoted || (each != ',' && each != '\n' && each != '\r')) {
      row.back() += each;
    } else if (each == ',') {
      row.emplace_back();
    } else {
      return true;
    }
  }
  return false;
}

}  // namespace

Layout csv_layout(const std::vector<std::string>& keys, const std::vector<std::string>& marks,
                  const std::vector<Point>& earlier) {
  Row names = cell_names();
  names.insert(std::ranges::find(names, "data_files"), marks.begin(), marks.end());
  for (const Point& point : earlier) {
    for (const auto& [name, cell] : point.cells) {
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  Row heading = keys;
  heading.insert(heading.end(), names.begin(), names.end());
  return {line_of(heading), [names](const Point& point) {
            Row row;
            for (const Override& each : point.settings) row.push_back(each.value);
            for (const std::string& name : names) row.push_back(point.text(name));
            return line_of(row);
          }};
}

std::vector<CsvRow> rows_of_csv(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  std::vector<CsvRow> rows;
  for (int line = 1; !text.empty();) {
    const std::string_view start = text;
    CsvRow& row = rows.emplace_back(CsvRow{line});
    row.has_end = take_row(text, row.cells);
    const std::string_view taken = start.substr(0, start.size() - text.size());
    if (taken.ends_with('\r') && text.starts_with('\n')) text.remove_prefix(1);
    line += static_cast<int>(std::ranges::count(taken, '\n')) + (taken.ends_with('\r') ? 1 : 0);
  }
  return rows;
}

std::vector<Point> read_csv(std::string_view text) {
  std::vector<CsvRow> rows = rows_of_csv(text);
  while (!rows.empty() && rows.back().cells == Row{""}) rows.pop_back();
  if (rows.empty()) return {};
  Row heading = rows.front().cells;
  const std::size_t keys = std::ranges::find(heading, "status") - heading.begin();
  if (keys == heading.size()) {
    throw Unreadable(
        "its first line has no column 'status'\n"
        "name the file that the sweep wrote; a spreadsheet must save it in UTF-8, with commas");
  }
  std::vector<Point> points;
  for (CsvRow& each : std::span(rows).subspan(1)) {
    Row& row = each.cells;
    if (std::ranges::all_of(row, &std::string::empty)) continue;
    if (row.size() > keys && row[keys] == "status") {  // of a joined file, which may be from another version
      heading = row;
      continue;
    }
    if (row.size() != heading.size()) {
      if (&each == &rows.back() && row.size() < heading.size()) break;
      throw Unreadable(fmt::format("row {} has {} cells, and the heading has {}\nmend that row, or delete it",
                                   points.size() + 1, row.size(), heading.size()));
    }
    Point point;
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (row[i].starts_with('\'') && needs_guard(row[i])) row[i].erase(0, 1);
      if (i < keys) point.settings.push_back({heading[i], row[i]});
      if (i >= keys) point.cells[heading[i]] = row[i];
    }
    if (each.has_end || origin_in(point.text("origin"))) points.push_back(std::move(point));
  }
  return points;
}

}  // namespace sf95c::report
