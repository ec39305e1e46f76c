#include "report/sweep.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "machine/words.h"
#include "report/figures.h"
#include "report/json.h"
#include "report/limit.h"

namespace sf95c::report {
namespace {

using Row = std::vector<std::string>;

/// A spreadsheet would take text that starts as a formula does for one.
std::string csv_text(std::string text) {
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(text.begin(), '\'');
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char each : text) quoted.append(each == '"' ? 2 : 1, each);
  return quoted + "\"";
}

std::string shown(const Override& setting) {
  const std::optional<std::int64_t> bytes = parse_size(setting.value);
  return setting.key.ends_with(".size") && bytes ? format_size(*bytes) : setting.value;
}

Row figures_of(const Result& result) {
  const std::optional<Cycles> predicted = result.predicted_cycles();
  return {grouped(result.cycles()),
          predicted ? grouped(*predicted) : "-",
          fmt::format("{:.3f}", result.gflops()),
          grouped(result.statistics.memory_words),
          std::string(name_of(limit_of(result.statistics.total))),
          result.strip ? std::to_string(result.strip->loop.size) : "-",
          result.strip ? result.strip->loop.limited_by : "-"};
}

}  // namespace

std::string_view name_of(Point::Status status) {
  return std::to_array({"ok", "infeasible", "failed"}).at(static_cast<std::size_t>(status));
}

std::string to_table(const std::vector<Point>& points) {
  std::vector<Row> rows(1);
  for (const Override& setting : points.front().settings) rows[0].push_back(setting.key);
  rows[0].insert(rows[0].end(),
                 {"cycles", "predicted", "GFLOPS", "memory words", "limit", "strip", "set by"});
  Row notes = {""};
  std::string footnotes;
  for (const Point& point : points) {
    Row& row = rows.emplace_back();
    std::ranges::transform(point.settings, std::back_inserter(row), shown);
    const std::string label = fmt::to_string(fmt::join(row, ", "));
    if (point.result) std::ranges::move(figures_of(*point.result), std::back_inserter(row));
    notes.push_back(
        point.status == Point::Status::ok ? "" : fmt::format("{}: {}", name_of(point.status), point.message));
    if (point.status == Point::Status::ok && !point.message.empty())
      footnotes += fmt::format("At {}: {}\n", label, point.message);
  }
  std::vector<std::size_t> widths(rows[0].size());
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (std::size_t number = 0; number < rows.size(); ++number) {
    for (std::size_t i = 0; i < rows[number].size(); ++i)
      text += fmt::format("{}{:>{}}", i == 0 ? "" : "  ", rows[number][i], widths[i]);
    text += notes[number].empty() ? "\n" : "  " + notes[number] + "\n";
  }
  return footnotes.empty() ? text : text + "\n" + footnotes;
}

std::string to_csv(const std::vector<Point>& points) {
  Row heading;
  for (const Override& setting : points.front().settings) heading.push_back(setting.key);
  heading.insert(heading.end(), {"status", "message"});
  for (const Scalar& each : scalars_of(Result{})) heading.push_back(each.name);
  std::string text = fmt::format("{}\n", fmt::join(heading, ","));
  for (const Point& point : points) {
    Row row;
    for (const Override& setting : point.settings) row.push_back(csv_text(setting.value));
    row.insert(row.end(), {std::string(name_of(point.status)), csv_text(point.message)});
    if (point.result) {
      for (const Scalar& each : scalars_of(*point.result))
        row.push_back(each.is_text ? csv_text(each.value) : each.value);
    }
    row.resize(heading.size());
    text += fmt::format("{}\n", fmt::join(row, ","));
  }
  return text;
}

}  // namespace sf95c::report
