#include <algorithm>
#include <cmath>
#include <numeric>
#include <sstream>

#include "backend/kernel_sched/grid.h"
#include "driver/report/limit.h"
#include "driver/report/loops.h"
#include "driver/report/page/page.h"
#include "driver/report/page/shell.h"
#include "driver/report/text.h"
#include "driver/report/verdict.h"

namespace sf95c::report {
namespace {

// In bytes. With the bins and the scripts, a page has less than 5 MB.
constexpr std::size_t room_for_spans = 1'700'000;
constexpr std::size_t room_for_schedules = 800'000;
constexpr std::size_t room_for_loops = 100'000;
constexpr std::size_t room_for_matrices = 300'000;
constexpr std::size_t room_for_annotated_lines = 800'000;
constexpr std::size_t room_for_other_lines = 600'000;

constexpr std::size_t named_arrays = 9;
constexpr std::size_t longest_line = 400;

Json rounded(const std::vector<double>& levels, double scale) {
  Json json = Json::array();
  for (const double each : levels) json.push_back(std::llround(each * scale));
  return json;
}

/// A span is its track, kind, start from that of the stretch, cycles, words and the number of its label.
Json stretch_json(const History::Stretch& stretch, const History& history) {
  std::map<std::pair<std::string, std::string>, std::size_t> numbers;
  Json labels = Json::array();
  Json spans = Json::array();
  for (const Span& span : stretch.spans) {
    const auto [label, is_new] =
        numbers.try_emplace({span.name(), history.place_text(span.place)}, labels.size());
    if (is_new) labels.push_back(Json::array({label->first.first, label->first.second}));
    spans.push_back({span.track, span.kind, span.start - stretch.start, span.end - span.start, span.words,
                     label->second});
  }
  return {{"start", stretch.start}, {"end", stretch.end}, {"labels", labels}, {"spans", spans}};
}

Json timeline_json(const Result& result, History& history) {
  Json tracks = Json::array();
  const int count = Span::cluster_track + 1 + result.machine.memory.address_generators;
  for (int track = 0; track < std::min(count, History::most_tracks); ++track)
    tracks.push_back(track_name(track) +
                     (track + 1 == History::most_tracks && count > History::most_tracks ? "+" : ""));
  Json loads = Json::array();
  for (auto& [place, bins] : history.loads)
    loads.push_back({{"track", place.first},
                     {"kind", place.second},
                     {"percent", rounded(bins.means(result.cycles()), 100)}});
  LimitedList stretches(room_for_spans);
  for (const History::Stretch& each : history.stretches) stretches.add(stretch_json(each, history));
  return {{"bin", Bins::width_for(result.cycles())},
          {"tracks", tracks},
          {"kinds", Span::kind_names},
          {"loads", loads},
          {"stretches", stretches.json()}};
}

/// The arrays that hold the most for the longest, and the rest as one.
Json srf_json(const Result& result, History& history) {
  using Series = std::pair<std::string, std::vector<double>>;
  std::vector<Series> arrays;
  for (auto& [name, bins] : history.srf.finish()) arrays.emplace_back(name, bins.means(result.cycles()));
  std::ranges::stable_sort(
      arrays, {}, [](const Series& each) { return -std::reduce(each.second.begin(), each.second.end()); });
  for (; arrays.size() > named_arrays + 1; arrays.pop_back()) {
    Series& rest = arrays[named_arrays];
    rest.first = "(others)";
    std::ranges::transform(rest.second, arrays.back().second, rest.second.begin(), std::plus{});
  }
  Json json = Json::array();
  for (const auto& [name, words] : arrays)
    json.push_back({{"name", name}, {"bytes", rounded(words, result.machine.word_bytes())}});
  return json;
}

/// The kernels that ran, the hottest first.
Json schedules_json(const Result& result, const isa::Program& program) {
  const std::vector<sim::KernelCounters>& counters = result.statistics.kernels;
  std::vector<std::size_t> order(counters.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t each) { return -counters[each].cycles; });
  LimitedList schedules(room_for_schedules);
  for (const std::size_t number : order) {
    if (counters[number].calls == 0) continue;
    const sched::Grid grid = sched::grid_of(program.kernels[number], result.machine);
    schedules.add({{"name", program.kernels[number].name},
                   {"calls", counters[number].calls},
                   {"cycles", counters[number].cycles},
                   {"heading", grid.heading},
                   {"rows", grid.rows}});
  }
  return schedules.json();
}

/// Those with cycles of their own.
Json loops_json(const Result& result, const Json& records) {
  LimitedList loops(room_for_loops);
  for (std::size_t number = 0; number < result.loops.size() && !result.loops[number].part_of; ++number) {
    Json loop = records[number];
    loop["label"] = label_of(result.loops[number]);
    loops.add(std::move(loop));
  }
  return loops.json();
}

Json matrices_json(const std::vector<Matrix>& matrices) {
  Json json = Json::object();
  const std::array stages = {"before", "after", "streamed"};
  for (const char* stage : stages) {
    LimitedList list(room_for_matrices / stages.size());
    for (const Matrix& each : matrices) {
      if (each.stage == stage) list.add({{"heading", each.heading}, {"cells", each.cells}});
    }
    json[stage] = list.json();
  }
  return json;
}

using Lines = std::map<std::pair<int, int>, Json>;

/// By the program's number for the file.
Lines annotations(const Result& result, const Compiled& compiled, const History& history) {
  const std::vector<std::string>& files = compiled.program.files;
  Lines lines;
  const auto at = [&](const std::string& file, int line) -> Json& {
    return lines[{static_cast<int>(std::ranges::find(files, file) - files.begin()), line}];
  };
  for (const auto& [place, busy] : history.lines)
    lines[place]["busy"] = {busy.clusters, busy.memory.cycles(), busy.host};
  for (const RegionResult& region : result.regions) {
    if (region.activity.cycles() == 0) continue;
    at(region.file, region.line)["regions"].push_back({{"last_line", region.last_line},
                                                       {"cycles", region.activity.cycles()},
                                                       {"predicted", region.predicted_cycles.value_or(0)},
                                                       {"limit", name_of(limit_of(region.activity))}});
  }
  for (const ir::Diagnostic& each : compiled.messages) {
    if (each.location.line == 0) continue;
    at(compiled.sources.at(each.location.file).name, each.location.line)["remarks"].push_back(
        {{"text", each.message}, {"notes", each.notes}, {"warns", each.severity != ir::Severity::remark}});
  }
  std::erase_if(lines, [&](const auto& each) {
    return each.first.second <= 0 || each.first.first >= std::ssize(files);
  });
  return lines;
}

/// The files that have any annotation. A compiled program knows its lines, but not their text.
Json source_json(const Result& result, const Compiled& compiled, const History& history) {
  const std::vector<std::string>& files = compiled.program.files;
  Lines lines = annotations(result, compiled, history);
  LimitedList others(room_for_other_lines);
  for (int file = 0; file < std::ssize(files); ++file) {
    const auto source = std::ranges::find(compiled.sources, files[file], &ir::SourceFile::name);
    if (source == compiled.sources.end() || lines.lower_bound({file, 0}) == lines.lower_bound({file + 1, 0}))
      continue;
    std::istringstream text(source->text);
    int number = 1;
    for (std::string line; std::getline(text, line); ++number) {
      if (line.ends_with('\r')) line.pop_back();
      if (line.size() > longest_line) line.replace(longest_line, std::string::npos, "...");
      if (lines.contains({file, number})) {
        lines[{file, number}]["text"] = line;
      } else {
        others.add({file, number, line});
      }
    }
  }
  std::vector<std::pair<Cycles, Json>> by_heat;
  for (auto& [place, line] : lines) {
    const std::vector<Cycles> busy = line.value("busy", std::vector<Cycles>{});
    line.update({{"file", place.first}, {"line", place.second}});
    by_heat.emplace_back(-std::reduce(busy.begin(), busy.end()), line);
  }
  std::ranges::stable_sort(by_heat, {}, &std::pair<Cycles, Json>::first);
  LimitedList annotated(room_for_annotated_lines);
  for (const auto& [heat, line] : by_heat) annotated.add(line);
  return {{"files", files}, {"annotated", annotated.json()}, {"others", others.json()}};
}

}  // namespace

std::string run_page(const Result& result, const Compiled& compiled, History& history) {
  history.flush();
  Json figures = result_json(result);
  const Json loops = loops_json(result, figures["loops"]);
  for (const char* key : {"output", "loops", "regions", "kernels", "simulation"}) figures.erase(key);
  const Machine& machine = result.machine;
  Json parts = Json::array();
  for (const cost::PartName& each : cost::part_names) parts.push_back({each.key, each.label});
  const Json data = {{"headline", headline(result)},
                     {"verdict", verdict(result)},
                     {"loops", loops},
                     {"result", figures},
                     {"causes", cause_labels},
                     {"parts", parts},
                     {"dram_words", result.dram_words()},
                     {"peaks",
                      {{"flops", machine.peak_flops_per_cycle()},
                       {"srf", machine.peak_srf_words_per_cycle()},
                       {"memory", machine.peak_memory_words_per_cycle()},
                       {"dram", machine.peak_dram_words_per_cycle()},
                       {"generators", machine.peak_generator_words_per_cycle()}}},
                     {"timeline", timeline_json(result, history)},
                     {"srf", srf_json(result, history)},
                     {"matrices", matrices_json(compiled.matrices)},
                     {"schedules", schedules_json(result, compiled.program)},
                     {"source", source_json(result, compiled, history)}};
  return page_of(data, {"elements.js", "scales.js", "figure.js", "answers.js", "totals.js", "timeline.js",
                        "code.js", "run.js"});
}

}  // namespace sf95c::report
