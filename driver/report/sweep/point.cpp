#include "driver/report/sweep/point.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/machine/parameters.h"
#include "core/machine/presets.h"
#include "core/machine/words.h"
#include "driver/report/json_tree.h"

namespace sf95c::report {
namespace {

using Cells = std::vector<std::pair<std::string, std::string>>;

/// A spreadsheet holds 32,767 characters in a cell.
constexpr std::size_t longest_cell = 32'000;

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
  } else if (name == "strip.shape" || name == "advice") {
    std::vector<std::string> items;
    for (const Json& each : json) items.push_back(cell_of(each));
    cells.emplace_back(name, fmt::to_string(fmt::join(items, name == "advice" ? " " : "x")));
  } else if (!json.is_array()) {
    cells.emplace_back(name, cell_of(json));
  }
}

Cells cells_of(Json record) {
  for (const char* key : {"schema", "sweep", "spelling", "machine", "options", "output"}) record.erase(key);
  for (const char* key : {"strip", "measured"}) {
    if (record[key].is_null()) record.erase(key);
  }
  if (record["message"].is_string() && record["message"].get_ref<std::string&>().size() > longest_cell)
    record["message"].get_ref<std::string&>().replace(longest_cell, std::string::npos, "...");
  Cells cells;
  add_cells("", record, cells);
  return cells;
}

Json settings_json(const std::vector<Override>& settings) {
  Json json = Json::object();
  for (const auto& [key, value] : settings) {
    const Json number = Json::parse(value, nullptr, false);
    const bool is_word = takes_text(key) && !key.starts_with("param.") && !key.starts_with("define.") &&
                         number.dump() != value;
    json[key] = (number.is_number() || number.is_boolean()) && !is_word ? number : Json(value);
  }
  return json;
}

/// The values that their JSON numbers would not give back, such as 1.10.
Json spelling_json(const std::vector<Override>& settings, const Json& values) {
  Json json = Json::object();
  for (const auto& [key, value] : settings) {
    if (takes_text(key) && cell_of(values[key]) != value) json[key] = value;
  }
  return json;
}

/// A record of the first release has no `spelling`, but the swept values are the last of its options.
std::string spelling_in(const Json& record, const std::string& key, const Json& value) {
  if (value.is_string() || !changes_the_work(key)) return cell_of(value);
  if (record.contains("spelling") && record["spelling"].contains(key))
    return cell_of(record["spelling"][key]);
  const std::size_t dot = key.find('.');
  const std::string option = key == "args" ? "arguments" : key.substr(0, dot);
  const std::string prefix = key == "args" ? "" : key.substr(dot + 1) + "=";
  std::string spelling = cell_of(value);
  if (!record.contains("options") || !record["options"].contains(option)) return spelling;
  for (const Json& each : record["options"][option]) {
    if (cell_of(each).starts_with(prefix)) spelling = cell_of(each).substr(prefix.size());
  }
  return spelling;
}

/// One way to write each number and truth value. A double would merge long integers.
std::string canonical(const std::string& value) {
  std::int64_t whole = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), whole);
  if (error == std::errc() && end == value.data() + value.size()) return fmt::to_string(whole);
  if (const std::optional<double> number = number_in(value)) return fmt::to_string(*number);
  const std::string word = lower_case(value);
  return word == "true" || word == "false" ? word : value;
}

Json record_of(const std::vector<Override>& settings, const Verdict& verdict, const std::string& origin) {
  Json record = {{"schema", schema},
                 {"sweep", settings_json(settings)},
                 {"status", name_of(verdict.status)},
                 {"message", verdict.message}};
  if (const Json spelling = spelling_json(settings, record["sweep"]); !spelling.empty())
    record["spelling"] = spelling;
  if (verdict.result) record.update(result_json(*verdict.result));
  record["data_files"] = verdict.data_files;
  record["origin"] = origin;
  return record;
}

/// Indented as an element of an array.
std::string record_text(const Json& record) {
  const std::string array = text_of(Json::array({record}), 2);
  return array.substr(2, array.size() - 4);
}

Point point_of(std::vector<Override> settings, const Json& record) {
  const Cells cells = cells_of(record);
  return {std::move(settings), {cells.begin(), cells.end()}, record_text(record)};
}

/// A result that has every cell.
const Cells& example_cells() {
  static const Cells cells = cells_of(record_of(
      {},
      {.result = Result{.machine = preset("imagine"), .measured = sim::Measured{}, .strip = StripResult{}}},
      ""));
  return cells;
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

Point with_marks(Point point, const Marks& marks) {
  for (const auto& [name, value] : marks) point.cells[name] = cell_of(Json::parse(value));
  if (marks.empty() || point.record.empty()) return point;
  Json record = Json::parse(point.record);
  for (const auto& [name, value] : marks) record[name] = Json::parse(value);
  point.record = record_text(record);
  return point;
}

Point without_cells(Point point, const std::vector<std::string>& names) {
  std::size_t erased = 0;
  for (const std::string& name : names) erased += point.cells.erase(name);
  if (erased == 0 || point.record.empty()) return point;
  Json record = Json::parse(point.record);
  for (const std::string& name : names) record.erase(name);
  point.record = record_text(record);
  return point;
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
    for (const auto& item : record["sweep"].items())
      settings.push_back({item.key(), spelling_in(record, item.key(), item.value())});
    points.push_back(point_of(std::move(settings), record));
  }
  return points;
}

std::string to_json(const Plan& plan) {
  Json points = Json::array();
  for (const auto& [number, settings] : plan.to_run)
    points.push_back({{"number", number + 1}, {"sweep", settings_json(settings)}});
  return text_of({{"schema", schema},
                  {"count", plan.count},
                  {"files", plan.files},
                  {"machine_files", plan.machine_files},
                  {"points", points}},
                 2) +
         "\n";
}

const std::vector<std::string>& cell_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> found;
    for (const auto& [name, value] : example_cells()) found.push_back(name);
    return found;
  }();
  return names;
}

const std::vector<std::string>& figure_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> found;
    for (const auto& [name, value] : example_cells()) {
      if (number_in(value)) found.push_back(name);
    }
    return found;
  }();
  return names;
}

std::map<std::string, std::string> design_cells(const Machine& machine) {
  Cells cells = {{std::string(memory_size_key), std::to_string(machine.memory_bytes())}};
  add_cells("", machine_json(machine), cells);
  add_cells("", area_json(machine), cells);
  return {cells.begin(), cells.end()};
}

std::optional<double> number_in(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() && std::isfinite(number) ? std::optional(number)
                                                                            : std::nullopt;
}

std::string identity_of(const std::vector<Override>& settings) {
  std::string identity;
  for (const auto& [key, value] : settings)
    identity += text_of(takes_text(key) ? value : canonical(value)) + '\n';
  return identity;
}

bool takes_text(std::string_view key) {
  return changes_the_work(key) || key == "machine" || key == "name";
}

std::string as_utf8(const std::string& text) {
  return Json::parse(text_of(text)).get<std::string>();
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
