#include "report/sweep/point.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "machine/words.h"
#include "report/json_tree.h"

namespace sf95c::report {
namespace {

using Cells = std::vector<std::pair<std::string, std::string>>;

const char* name_of(Status status) {
  return std::to_array({"ok", "infeasible", "failed"}).at(static_cast<std::size_t>(status));
}

std::string cell_of(const Json& json) {
  return json.is_string() ? json.get<std::string>() : json.is_null() ? "" : json.dump();
}

void add_cells(const std::string& name, const Json& json, Cells& cells) {
  if (json.is_object()) {
    for (const auto& item : json.items())
      add_cells(name.empty() ? item.key() : name + "." + item.key(), item.value(), cells);
  } else if (name == "strip.shape") {
    std::vector<std::string> extents;
    for (const Json& each : json) extents.push_back(cell_of(each));
    cells.emplace_back(name, fmt::to_string(fmt::join(extents, "x")));
  } else if (!json.is_array()) {
    cells.emplace_back(name, cell_of(json));
  }
}

Cells cells_of(Json record) {
  for (const char* key : {"schema", "sweep", "machine", "options", "output"}) record.erase(key);
  for (const char* key : {"strip", "measured"}) {
    if (record[key].is_null()) record.erase(key);
  }
  Cells cells;
  add_cells("", record, cells);
  return cells;
}

Json settings_json(const std::vector<Override>& settings) {
  Json json = Json::object();
  for (const auto& [key, value] : settings) {
    const Json number = Json::parse(value, nullptr, false);
    json[key] = number.is_number() || number.is_boolean() ? number : Json(value);
  }
  return json;
}

Json record_of(const std::vector<Override>& settings, const Verdict& verdict, const std::string& origin) {
  Json record = {{"schema", schema},
                 {"sweep", settings_json(settings)},
                 {"status", name_of(verdict.status)},
                 {"message", verdict.message}};
  if (verdict.result) record.update(result_json(*verdict.result));
  record["origin"] = origin;
  return record;
}

/// Indented as an element of an array.
Point point_of(std::vector<Override> settings, const Json& record) {
  const Cells cells = cells_of(record);
  const std::string array = text_of(Json::array({record}), 2);
  return {std::move(settings), {cells.begin(), cells.end()}, array.substr(2, array.size() - 4)};
}

}  // namespace

std::string Point::text(const std::string& name) const {
  const auto found = cells.find(name);
  return found != cells.end() ? found->second : "";
}

std::optional<double> Point::number(const std::string& name) const {
  return number_in(text(name));
}

bool Point::has(Status status) const {
  return text("status") == name_of(status);
}

Point make_point(const std::vector<Override>& settings, const Verdict& verdict, const std::string& origin) {
  return point_of(settings, record_of(settings, verdict, origin));
}

std::optional<std::vector<Point>> points_of_json(const std::string& text) {
  const Json records = Json::parse(text, nullptr, false);
  if (!records.is_array()) return std::nullopt;
  std::vector<Point> points;
  for (const Json& record : records) {
    if (!record.contains("sweep")) return std::nullopt;
    std::vector<Override> settings;
    for (const auto& item : record["sweep"].items()) settings.push_back({item.key(), cell_of(item.value())});
    points.push_back(point_of(std::move(settings), record));
  }
  return points;
}

std::string plan_to_json(std::size_t count, const std::map<std::size_t, std::vector<Override>>& to_run,
                         const std::vector<std::string>& files) {
  Json points = Json::array();
  for (const auto& [number, settings] : to_run)
    points.push_back({{"number", number + 1}, {"sweep", settings_json(settings)}});
  return text_of({{"schema", schema}, {"count", count}, {"files", files}, {"points", points}}, 2) + "\n";
}

const std::vector<std::string>& cell_names() {
  static const std::vector<std::string> names = [] {
    const Result full{.measured = sim::Measured{}, .strip = StripResult{}};
    std::vector<std::string> found;
    for (const auto& [name, value] : cells_of(record_of({}, {.result = full}, ""))) found.push_back(name);
    return found;
  }();
  return names;
}

std::optional<double> number_in(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() && std::isfinite(number) ? std::optional(number)
                                                                            : std::nullopt;
}

std::string identity_of(const std::vector<Override>& settings) {
  std::string identity;
  for (const auto& [key, value] : settings) {
    const std::optional<double> number = number_in(value);
    const std::string word = lower_case(value);
    identity += number ? fmt::to_string(*number) : word == "true" || word == "false" ? word : text_of(value);
    identity += '\n';
  }
  return identity;
}

std::string shown(const Override& setting) {
  const std::optional<std::int64_t> bytes = parse_size(setting.value);
  return setting.key.ends_with(".size") && !changes_the_work(setting.key) && bytes ? format_size(*bytes)
                                                                                   : setting.value;
}

std::string shown(const std::vector<Override>& settings) {
  std::string text;
  for (const Override& each : settings)
    text += fmt::format("{}{}={}", text.empty() ? "" : ", ", each.key, shown(each));
  return text;
}

bool changes_the_work(std::string_view key) {
  return key == "program" || key == "args" || key.starts_with("param.") || key.starts_with("define.");
}

}  // namespace sf95c::report
