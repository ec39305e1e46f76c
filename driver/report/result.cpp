#include "driver/report/result.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "core/isa/outline.h"
#include "core/machine/technology.h"
#include "driver/report/loops.h"
#include "imagine_sim/cost/area.h"
#include "imagine_sim/cost/energy.h"

namespace sf95c::report {
namespace {

KernelResult kernel_result(const isa::Kernel& kernel, const sim::KernelCounters& counters) {
  KernelResult result{kernel.name, kernel.place.line, counters};
  if (const isa::MicroLoop* loop = isa::main_loop(kernel.microcode.value())) {
    result.ii = loop->interval;
    if (loop->min_interval > 0) result.min_ii = loop->min_interval;
    result.bound = loop->bound;
  }
  return result;
}

void keep_hotter(std::optional<StripResult>& best, const StripResult& other) {
  if (!best || other.kernel_cycles > best->kernel_cycles) best = other;
}

/// With the strips that the run has used, where only it knew them.
std::vector<isa::Region> as_run(std::vector<isa::Region> regions, const sim::NotedStrips& noted) {
  for (const auto& [place, used] : noted) {
    const auto [region, number] = place;
    if (region < 0 || region >= std::ssize(regions) || number < 0 ||
        number >= std::ssize(regions[region].strip_loops))
      continue;
    isa::StripLoop& loop = regions[region].strip_loops[number];
    loop.size = used.size;
    loop.shape = used.shape;
    if (used.fill == isa::StripFill::whole) loop.limited_by = "extent";
    if (used.fill == isa::StripFill::partial && loop.limited_by != "user") loop.limited_by = "model";
  }
  return regions;
}

/// For that share of its runs, and for the steps that were counted.
std::optional<Cycles> predicted_cycles(const isa::Region& region, double share,
                                       const sim::Statistics& counted) {
  if (!region.predicted_cycles) return std::nullopt;
  double cycles = share * static_cast<double>(*region.predicted_cycles);
  for (const isa::StepRate& rate : region.step_rates) {
    const std::int64_t calls = counted.kernels.at(rate.kernel).calls;
    if (calls == 0) return std::nullopt;  // the steps may have run some other way
    cycles += static_cast<double>(rate.cycles) * ratio(calls, rate.calls);
  }
  return std::llround(cycles);
}

RegionResult region_result(const isa::Program& program, int index, const isa::Region& region,
                           const Result& whole) {
  RegionResult result{region.place.line > 0 ? program.files.at(region.place.file) : "", region.place.line,
                      region.last_line, whole.statistics.regions.at(index)};
  const double share =
      whole.measured ? ratio(whole.statistics.region_runs.at(index), region.predicted_runs) : 1;
  result.predicted_cycles = predicted_cycles(region, share, whole.statistics);
  std::set<int> kernels;
  for (const isa::StripLoop& loop : region.strip_loops) {
    StripResult strip{loop};
    for (const int kernel : loop.kernels) strip.kernel_cycles += whole.kernels.at(kernel).counters.cycles;
    keep_hotter(result.strip, strip);
    kernels.insert(loop.kernels.begin(), loop.kernels.end());
  }
  for (const int kernel : kernels) result.kernels.push_back(whole.kernels[kernel]);

  // Those of other versions and of fallbacks would only hide the ones that ran.
  if (hottest(result.kernels) != nullptr)
    std::erase_if(result.kernels, [](const KernelResult& each) { return each.counters.calls == 0; });
  return result;
}

}  // namespace

std::optional<Cycles> Result::predicted_cycles() const {
  Cycles sum = 0;
  for (const RegionResult& region : regions) {
    if (region.activity.cycles() == 0) continue;
    if (!region.predicted_cycles) return std::nullopt;
    sum += *region.predicted_cycles;
  }
  return sum;
}

double Result::seconds() const {
  return static_cast<double>(cycles()) / (machine.clock_mhz * 1e6);
}

double Result::watts() const {
  return ratio(joules.total(), seconds());
}

std::int64_t Result::source_flops() const {
  return counted_flops.value_or(statistics.clusters.flops + statistics.host.flops);
}

double Result::gflops() const {
  return ratio(source_flops(), seconds()) / 1e9;
}

double Result::gigabytes_per_second(double words) const {
  return words * machine.word_bytes() * machine.clock_mhz / 1e3;
}

double Result::peak_gflops() const {
  return static_cast<double>(machine.peak_flops_per_cycle()) * machine.clock_mhz / 1e3;
}

double Result::streamed_fraction() const {
  return ratio(statistics.clusters.arithmetic, statistics.clusters.arithmetic + statistics.host.arithmetic);
}

double Result::row_hit_rate() const {
  return ratio(statistics.dram.row_hits, statistics.dram.reads + statistics.dram.writes);
}

std::int64_t Result::dram_words() const {
  return std::min(statistics.memory_words,
                  (statistics.dram.reads + statistics.dram.writes) * machine.access_words());
}

Result make_result(const isa::Program& program, const Machine& machine, const RunOptions& options,
                   const sim::Outcome& outcome) {
  Result result{.machine = machine,
                .options = options,
                .stop_code = outcome.stop_code,
                .measured = outcome.measured,
                .statistics = outcome.statistics,
                .mm2 = cost::floorplan_of(machine).mm2,
                .joules = cost::energy_of(outcome.statistics, machine),
                .srf_access_ns = srf_access_ns(machine)};
  if (options.files.size() > 1) {
    const std::vector<isa::HostInstruction>& main = program.procedures.at(program.main).code;
    const auto placed = std::ranges::find_if(main, [](const auto& each) { return each.place.line > 0; });
    if (placed != main.end()) result.main_file = program.files.at(placed->place.file);
  }
  for (std::size_t i = 0; i < program.kernels.size(); ++i) {
    result.kernels.push_back(kernel_result(program.kernels[i], outcome.statistics.kernels.at(i)));
  }
  const std::vector<isa::Region> regions = as_run(program.regions, outcome.strips);
  for (int i = 0; i < std::ssize(regions); ++i) {
    if (result.measured && result.statistics.region_runs.at(i) == 0) continue;
    result.regions.push_back(region_result(program, i, regions[i], result));
    if (const auto& strip = result.regions.back().strip) keep_hotter(result.strip, *strip);
  }
  result.loops = loops_of(program, regions, result);
  if (result.measured)
    std::erase_if(result.kernels, [](const KernelResult& each) { return each.counters.calls == 0; });
  return result;
}

const KernelResult* hottest(const std::vector<KernelResult>& kernels) {
  const auto found =
      std::ranges::max_element(kernels, {}, [](const KernelResult& each) { return each.counters.cycles; });
  return found == kernels.end() || found->counters.calls == 0 ? nullptr : &*found;
}

double ratio(double part, double whole) {
  return whole == 0 ? 0 : part / whole;
}

std::vector<std::string> texts_of(const std::vector<Override>& settings) {
  std::vector<std::string> texts;
  texts.reserve(settings.size());
  for (const auto& [key, value] : settings) texts.push_back(fmt::format("{}={}", key, value));
  return texts;
}

}  // namespace sf95c::report
