#include "driver/report/comparison.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <cmath>
#include <map>
#include <set>

#include "core/machine/words.h"
#include "driver/report/figures.h"
#include "driver/report/json_tree.h"
#include "driver/report/limit.h"
#include "driver/report/text.h"

namespace sf95c::report {
namespace {

using Pair = std::array<Json, 2>;

/// Loops are listed while they change by this share of the longer run.
constexpr double least_change = 0.001;
constexpr std::size_t most_lines_named = 4;

Json result_in(const ir::SourceFile& file) {
  const auto refusal = [&](const std::string& cause, const char* remedy) {
    return NoResult(fmt::format("cannot compare {}: {}\n{}", file.name, cause, remedy));
  };
  const char* remedy = "name a file that --simulate --json wrote, in UTF-8";
  Json json;
  try {
    json = Json::parse(file.text);
  } catch (const Json::exception& error) {
    const std::string what = error.what();
    throw refusal("it is not JSON: " + what.substr(what.find(' ') + 1), remedy);
  }
  if (json.is_array() && json.size() == 1) json = Json(json.front());
  if (json.is_array())
    throw refusal(fmt::format("it is a list of {} results", json.size()),
                  "take one point of a sweep into a file of its own, as jq '.[0]' does");
  if (!json.contains("schema") || !json.contains("cycles"))
    throw refusal("it holds no result of a run", remedy);
  if (json["schema"] != schema)
    throw refusal("its schema is " + text_of(json["schema"]), "use a later sf95c");
  return json;
}

std::string side_by_side(const std::string& label, const std::string& first, const std::string& second,
                         const std::string& change = "") {
  std::string line = fmt::format("{:33} {:>14} {:>14} {:>15}", label, first, second, change);
  return line.erase(line.find_last_not_of(' ') + 1) + "\n";
}

std::string value_text(const std::string& key, const Json& value) {
  if (value.is_null() || (value.is_array() && value.empty())) return "-";
  if (key == "srf.size") return format_size(value.get<std::int64_t>());
  if (!value.is_array()) return value.is_string() ? value.get<std::string>() : text_of(value);
  std::vector<std::string> items;
  for (const Json& each : value) items.push_back(value_text("", each));
  return fmt::to_string(fmt::join(items, " "));
}

/// A key that only one has is from another version.
void add_differences(const std::string& name, const Json& first, const Json& second, std::string& text) {
  if (!first.is_object()) {
    if (first != second) text += side_by_side("  " + name, value_text(name, first), value_text(name, second));
    return;
  }
  for (const auto& item : first.items()) {
    if (second.contains(item.key()) && item.key() != "set")
      add_differences(name + (name.empty() ? "" : ".") + item.key(), item.value(), second[item.key()], text);
  }
}

std::string differences(const Pair& results) {
  std::string text;
  add_differences("", results[0].at("machine"), results[1].at("machine"), text);
  add_differences("options", results[0].at("options"), results[1].at("options"), text);
  add_differences("version", results[0].at("version"), results[1].at("version"), text);
  return text.empty() ? "The machines and the options are the same.\n"
                      : side_by_side("What differs", "A", "B") + text;
}

/// One figure of both runs.
struct Change {
  std::string label;
  std::array<double, 2> values = {};
  std::vector<std::string> notes;

  double amount() const { return values[1] - values[0]; }
  double factor() const { return amount() == 0 ? 1 : std::ranges::max(values) / std::ranges::min(values); }
};

std::string totals(const Pair& results) {
  std::vector<Change> changes;
  for (const std::string key :
       {"cycles", "seconds", "gflops", "words.memory", "words.srf", "stream_instructions", "microcode_loads",
        "area.total_mm2", "energy.total_joules"}) {
    std::string path = "/" + key;
    std::ranges::replace(path, '.', '/');
    const Json::json_pointer at(path);
    if (results[0].contains(at) && results[1].contains(at))
      changes.push_back({key, {results[0].at(at).get<double>(), results[1].at(at).get<double>()}});
  }
  std::ranges::stable_sort(changes, std::greater{}, &Change::factor);
  const auto number = [](double value) {
    return value == std::round(value) ? grouped(std::llround(value)) : fmt::format("{:.4g}", value);
  };
  std::string text = side_by_side("Totals", "A", "B", "B / A");
  for (const auto& [label, values, notes] : changes)
    text += side_by_side("  " + label, number(values[0]), number(values[1]),
                         values[0] == 0 ? "-" : fmt::format("{:.3f}", values[1] / values[0]));
  return text;
}

/// Cycles, or nanoseconds if the clocks differ.
struct TimeUnit {
  explicit TimeUnit(const Pair& results) {
    const auto clock = [&](int side) { return results.at(side).at("machine").at("clock_mhz").get<double>(); };
    if (clock(0) == clock(1)) return;
    name = "ns";
    per_cycle = {1e3 / clock(0), 1e3 / clock(1)};
  }

  const char* name = "cycles";
  std::array<double, 2> per_cycle = {1, 1};
};

std::string times(const std::string& title, std::vector<Change> changes, const TimeUnit& unit, double least) {
  for (Change& each : changes)
    each.values = {each.values[0] * unit.per_cycle[0], each.values[1] * unit.per_cycle[1]};
  std::ranges::stable_sort(changes, std::greater{},
                           [](const Change& each) { return std::abs(each.amount()); });
  std::string text = side_by_side(fmt::format("{}, in {}", title, unit.name), "A", "B", "B - A");
  std::size_t listed = 0;
  for (; listed < changes.size() && (listed == 0 || std::abs(changes[listed].amount()) >= least); ++listed) {
    const Change& each = changes[listed];
    const std::int64_t amount = std::llround(each.amount());
    text += side_by_side("  " + each.label, grouped(std::llround(each.values[0])),
                         grouped(std::llround(each.values[1])),
                         (amount < 0   ? "-"
                          : amount > 0 ? "+"
                                       : "") +
                             grouped(std::abs(amount)));
    for (const std::string& note : each.notes) text += fmt::format("      {}\n", note);
  }
  if (listed < changes.size())
    text += fmt::format("  and {} more, which change by less than {:.1f}% of the run\n",
                        changes.size() - listed, 100 * least_change);
  return text;
}

std::vector<Change> causes(const Pair& results) {
  std::vector<Change> changes;
  changes.reserve(sim::cause_count);
  for (int cause = 0; cause < sim::cause_count; ++cause) {
    const auto cycles = [&](int side) {
      return results.at(side).at("breakdown").at(cause_keys.at(cause)).get<double>();
    };
    changes.push_back({cause_labels.at(cause), {cycles(0), cycles(1)}});
  }
  return changes;
}

/// What is said of a loop in one run, by subject.
std::map<std::string, std::string> facts_of(const Json& loop) {
  std::map<std::string, std::string> facts = {{"limit", loop.at("limit").get<std::string>()}};
  if (loop.contains("runs_on")) facts["runs on"] = loop["runs_on"].get<std::string>();
  if (const Json& strip = loop.at("strip"); !strip.is_null())
    facts["strips"] =
        fmt::format("{} ({})", text_of(strip.at("size")), strip.at("limited_by").get<std::string>());
  return facts;
}

std::vector<std::string> notes_on(const Pair& loops) {
  if (loops[0].is_null() || loops[1].is_null()) return {};
  std::vector<std::string> notes;
  const std::map<std::string, std::string> after = facts_of(loops[1]);
  for (const auto& [subject, before] : facts_of(loops[0])) {
    if (after.contains(subject) && after.at(subject) != before)
      notes.push_back(fmt::format("{}: {} in A, {} in B", subject, before, after.at(subject)));
  }
  for (const int side : {0, 1}) {
    const Json others = loops.at(1 - side).value("gave_up", Json::array());
    for (const Json& each : loops.at(side).value("gave_up", Json::array())) {
      if (std::find(others.begin(), others.end(), each) == others.end())
        notes.push_back(fmt::format("in {}, {}, for want of {}", side == 0 ? "A" : "B",
                                    each.at("what").get<std::string>(),
                                    each.at("for_want_of").get<std::string>()));
    }
  }
  return notes;
}

/// Loops that share their strips in either run are compared as one.
class LoopGroups {
 public:
  LoopGroups(const Pair& results, const char* key) : lists_{results[0].at(key), results[1].at(key)} {
    for (const auto& [file, lines] : lines_by_file()) follow_edits(file, lines[0], lines[1]);
    for (const Json& list : lists_) {
      for (const Json& loop : list) numbers_.try_emplace(place_in(loop), numbers_.size());
    }
  }

  /// What it has made of edited files.
  const std::string& notes() const { return notes_; }

  std::vector<Change> changes() const {
    std::vector<Change> found;
    for (const auto& [root, group] : groups()) {
      std::vector<int> lines;
      for (const auto& [file, line] : group.places) {
        if (file == group.places.begin()->first) lines.push_back(line);
      }
      const bool has_more = group.places.size() > std::min(lines.size(), most_lines_named);
      lines.resize(std::min(lines.size(), most_lines_named));
      found.push_back(
          {fmt::format("{}:{}{}", group.places.begin()->first, fmt::join(lines, "+"), has_more ? "+" : ""),
           group.cycles, notes_on(group.costliest)});
    }
    return found;
  }

 private:
  using Line = std::pair<std::string, int>;

  // NOLINTNEXTLINE(bugprone-exception-escape): the destructor of a Json allocates a list of its children
  struct Group {
    std::set<Line> places;  ///< Of those with cycles.
    std::array<double, 2> cycles = {};
    Pair costliest;
  };

  /// The two runs may have been made from different folders.
  static Line place_in(const Json& loop) {
    return {base_name(loop.at("file").get<std::string>()), loop.at("line").get<int>()};
  }

  std::map<std::string, std::array<std::set<int>, 2>> lines_by_file() const {
    std::map<std::string, std::array<std::set<int>, 2>> lines;
    for (const int side : {0, 1}) {
      for (const Json& loop : lists_.at(side))
        lines[place_in(loop).first].at(side).insert(place_in(loop).second);
    }
    return lines;
  }

  /// If the loops have moved, those of B take the lines of A in order, or else stand apart.
  void follow_edits(const std::string& file, const std::set<int>& before, const std::set<int>& after) {
    if (std::ranges::includes(before, after) || std::ranges::includes(after, before)) return;
    const bool can_pair = before.size() == after.size();
    notes_ += wrapped(fmt::format("The loops of {} are at other lines in B, so they are {}.", file,
                                  can_pair ? "paired in order, under the lines of A" : "listed apart"));
    const auto move = [&](Json& place) {
      if (place.is_null() || place_in(place).first != file) return;
      const auto line = after.find(place_in(place).second);
      if (can_pair && line != after.end())
        place["line"] = *std::next(before.begin(), std::distance(after.begin(), line));
      if (!can_pair) place["file"] = "in B, " + file;
    };
    for (Json& loop : lists_[1]) {
      move(loop);
      move(loop["part_of"]);
    }
  }

  std::map<std::size_t, Group> groups() const {
    boost::disjoint_sets_with_storage<> sets(numbers_.size());
    for (const Json& list : lists_) {
      for (const Json& loop : list) {
        const Json owner = loop.value("part_of", Json());
        if (!owner.is_null() && numbers_.contains(place_in(owner)))
          sets.union_set(numbers_.at(place_in(loop)), numbers_.at(place_in(owner)));
      }
    }
    std::map<std::size_t, Group> found;
    for (const int side : {0, 1}) {
      for (const Json& loop : lists_.at(side)) {
        if (loop.at("cycles") == 0) continue;
        Group& group = found[sets.find_set(numbers_.at(place_in(loop)))];
        group.places.insert(place_in(loop));
        group.cycles.at(side) += loop["cycles"].get<double>();
        Json& costliest = group.costliest.at(side);
        if (costliest.is_null() || loop["cycles"] > costliest["cycles"]) costliest = loop;
      }
    }
    return found;
  }

  Pair lists_;
  std::string notes_;
  std::map<Line, std::size_t> numbers_;
};

std::string comparison_of(const Pair& results, const std::string& first, const std::string& second) {
  const auto figure = [&](int side, const char* key) { return results.at(side).at(key).get<double>(); };
  std::string text = wrapped(fmt::format("A is {}, and B is {}. B takes {:.3f} times as long.", first, second,
                                         ratio(figure(1, "seconds"), figure(0, "seconds"))));
  if (results[0].at("flops").value("source", Json()) != results[1].at("flops").value("source", Json()))
    text += "They do not count the same operations, so they may do different work.\n";
  const TimeUnit unit(results);
  const double longer =
      std::max(figure(0, "cycles") * unit.per_cycle[0], figure(1, "cycles") * unit.per_cycle[1]);
  const bool has_loops = results[0].contains("loops") && results[1].contains("loops");
  const LoopGroups loops(results, has_loops ? "loops" : "regions");
  return text + loops.notes() + "\n" + differences(results) + "\n" + totals(results) + "\n" +
         times("Causes", causes(results), unit, 0) + "\n" +
         times(has_loops ? "Loops" : "Regions", loops.changes(), unit, std::max(least_change * longer, 1.0));
}

}  // namespace

std::string compare(const ir::SourceFile& first, const ir::SourceFile& second) {
  const Pair results = {result_in(first), result_in(second)};
  try {
    return comparison_of(results, first.name, second.name);
  } catch (const Json::exception& error) {
    const std::string what = error.what();
    throw NoResult(fmt::format("cannot compare {} and {}: {}\ngive both as --json wrote them", first.name,
                               second.name, what.substr(what.find(' ') + 1)));
  }
}

}  // namespace sf95c::report
