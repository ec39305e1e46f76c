#include "driver/report/loops.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "driver/report/figures.h"

namespace sf95c::report {
namespace {

/// The ways in which one loop ran, by their numbers in the program.
struct Ways {
  isa::Place place;
  sim::Activity activity;
  std::vector<int> streamed;
};

std::optional<KernelResult> hottest_of(const std::vector<KernelResult>& kernels) {
  const KernelResult* found = hottest(kernels);
  return found != nullptr ? std::optional(*found) : std::nullopt;
}

class LoopLister {
 public:
  LoopLister(const isa::Program& program, const std::vector<isa::Region>& regions, const Result& result)
      : program_(program), result_(result), strips_(program.loops.size()) {
    for (const isa::Region& region : regions) {
      for (const isa::StripLoop& strip : region.strip_loops) {
        if (strip.source) strips_[*strip.source] = &strip;
      }
    }
  }

  std::vector<LoopResult> list() const {
    const std::vector<Ways> all = ways_by_cost();
    std::vector<LoopResult> loops;
    std::set<isa::Place> listed;
    for (const Ways& ways : all) {
      loops.push_back(describe(ways));
      listed.insert(ways.place);
    }
    for (std::size_t owner = 0; owner < all.size(); ++owner) {
      for (const int way : all[owner].streamed) {
        for (const isa::Place part : parts_of(program_.loops[way])) {
          if (listed.insert(part).second)
            loops.push_back(
                {.file = file_of(part), .line = part.line, .is_streamed = true, .part_of = owner});
        }
      }
    }
    return loops;
  }

 private:
  static std::vector<isa::Place> parts_of(const isa::SourceLoop& loop) {
    std::vector<isa::Place> parts = loop.fused;
    parts.insert(parts.end(), loop.inside.begin(), loop.inside.end());
    return parts;
  }

  std::string file_of(isa::Place place) const { return place.line > 0 ? program_.files.at(place.file) : ""; }
  Cycles cycles_of(int way) const { return result_.statistics.loops.at(way).cycles(); }

  std::vector<Ways> ways_by_cost() const {
    std::map<isa::Place, Ways> by_place;
    for (int way = 0; way < std::ssize(program_.loops); ++way) {
      if (cycles_of(way) == 0) continue;
      const isa::Place place = program_.loops[way].place;
      Ways& ways = by_place.try_emplace(place, Ways{place}).first->second;
      accumulate(ways.activity, result_.statistics.loops[way], 1);
      if (strips_[way] != nullptr) ways.streamed.push_back(way);
    }
    std::vector<Ways> all;
    all.reserve(by_place.size());
    for (const auto& [place, ways] : by_place) all.push_back(ways);
    std::ranges::stable_sort(all, {}, [](const Ways& each) { return -each.activity.cycles(); });
    return all;
  }

  LoopResult describe(const Ways& ways) const {
    LoopResult loop{file_of(ways.place), ways.place.line, ways.activity};
    Cycles streamed = 0;
    for (const int way : ways.streamed) streamed += cycles_of(way);
    loop.is_streamed = 2 * streamed > ways.activity.cycles();
    if (!loop.is_streamed) return loop;

    const int costliest = std::ranges::max(ways.streamed, {}, [&](int way) { return cycles_of(way); });
    loop.strip = *strips_[costliest];
    std::vector<KernelResult> kernels;
    for (const int kernel : strips_[costliest]->kernels) kernels.push_back(result_.kernels.at(kernel));
    loop.kernel = hottest_of(kernels);
    for (const isa::Place fused : program_.loops[costliest].fused) {
      if (fused.file == ways.place.file) loop.fused_lines.push_back(fused.line);
    }
    return loop;
  }

  const isa::Program& program_;
  const Result& result_;
  std::vector<const isa::StripLoop*> strips_;  ///< By way; null for the host's.
};

std::vector<LoopResult> regions_as_loops(const Result& result) {
  std::vector<LoopResult> loops;
  for (const RegionResult& region : result.regions) {
    if (region.activity.cycles() == 0) continue;
    loops.push_back({.file = region.file,
                     .line = region.line,
                     .activity = region.activity,
                     .is_streamed = region.activity[sim::Cause::host_scalar] <= region.activity.cycles() / 2,
                     .strip = region.strip ? std::optional(region.strip->loop) : std::nullopt,
                     .kernel = hottest_of(region.kernels)});
  }
  std::ranges::stable_sort(loops, {}, [](const LoopResult& each) { return -each.activity.cycles(); });
  return loops;
}

}  // namespace

std::vector<LoopResult> loops_of(const isa::Program& program, const std::vector<isa::Region>& regions,
                                 const Result& result) {
  return program.loops.empty() ? regions_as_loops(result) : LoopLister(program, regions, result).list();
}

std::string label_of(const LoopResult& loop) {
  constexpr std::size_t most_shown = 2;
  std::string label = fmt::format("{}:{}", base_name(loop.file), loop.line);
  for (std::size_t number = 0; number < std::min(loop.fused_lines.size(), most_shown); ++number)
    label += fmt::format("+{}", loop.fused_lines[number]);
  return loop.fused_lines.size() > most_shown ? label + "+" : label;
}

const LoopResult& owner_of(const LoopResult& loop, const Result& result) {
  return loop.part_of ? result.loops[*loop.part_of] : loop;
}

const char* where_it_runs(const LoopResult& loop) {
  return loop.is_streamed ? "clusters" : "host";
}

}  // namespace sf95c::report
