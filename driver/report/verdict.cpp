#include "driver/report/verdict.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "driver/report/figures.h"
#include "driver/report/limit.h"
#include "driver/report/loops.h"

namespace sf95c::report {
namespace {

using sim::Cause;

/// A unit that reaches this share of its peak is held back by that, and not by the pattern of its work.
constexpr double saturated = 0.7;

/// Below this rate, opening rows takes longer than moving words.
constexpr double few_row_hits = 0.75;

/// What the compiler gave up is told of so many loops, if they have this share of the cycles.
constexpr std::size_t most_sacrificing_loops = 2;
constexpr double least_told_share = 0.1;

/// The streamed loop with the most of those cycles, or null.
const LoopResult* streamed_loop_with_most(const Result& result, Cycles (*cycles)(const sim::Activity&)) {
  const auto own = [&](const LoopResult& each) { return each.strip ? cycles(each.activity) : 0; };
  const auto found = std::ranges::max_element(result.loops, {}, own);
  return found != result.loops.end() && own(*found) > 0 ? &*found : nullptr;
}

std::string about_strips(const LoopResult* loop) {
  if (loop == nullptr || !loop->strip) return "";
  return fmt::format(" The strips of {} have {} points, {}.", label_of(*loop), grouped(loop->strip->size),
                     strip_cause(loop->strip->limited_by));
}

std::string about_compute(const Result& result) {
  const sim::Activity& total = result.statistics.total;
  const LoopResult* loop = streamed_loop_with_most(result, clusters_busy);
  if (total[Cause::kernel_startup] > total[Cause::kernel_loop])
    return " Kernels spend longer starting and draining than looping." + about_strips(loop);
  const KernelResult* kernel = loop != nullptr && loop->kernel ? &*loop->kernel : hottest(result.kernels);
  if (kernel == nullptr || kernel->bound.empty()) return "";
  if (kernel->ii > kernel->min_ii.value_or(0) / saturated)
    return fmt::format(" Kernel {} starts an iteration every {} cycles, though {} would allow {}.",
                       kernel->name, kernel->ii.value_or(0), kernel->bound, kernel->min_ii.value_or(0));
  return fmt::format(" Kernel {} is bound by {}.", kernel->name, kernel->bound);
}

std::string about_srf(const Result& result) {
  const sim::Activity& total = result.statistics.total;
  return fmt::format(" Kernels wait for their streams {} of their time.",
                     percent(total[Cause::srf_stall], clusters_busy(total)));
}

std::string why_transfers_are_slow(const Result& result) {
  const sim::Statistics& counted = result.statistics;
  const Machine& machine = result.machine;
  const double burst_words = ratio(counted.memory_words, counted.dram.reads + counted.dram.writes);
  if (burst_words < machine.access_words() / 2.0)
    return fmt::format("as they use only {:.1f} words of each {}-byte burst", burst_words,
                       machine.memory.burst_bytes);
  const double port = machine.peak_srf_words_per_cycle() * counted.total.memory_busy;
  if (counted.srf_words >= saturated * port && counted.total.memory_busy >= saturated * result.cycles())
    return fmt::format("as the SRF's port is {} busy",
                       percent(counted.srf_words, machine.peak_srf_words_per_cycle() * result.cycles()));
  if (result.row_hit_rate() < few_row_hits)
    return fmt::format("as only {} of accesses find their DRAM row open", percent(result.row_hit_rate(), 1));
  return "as they are short, few at a time, or on few channels";
}

std::string about_memory(const Result& result) {
  const sim::Statistics& counted = result.statistics;
  const Machine& machine = result.machine;
  const double dram =
      ratio(result.dram_words(), counted.total.memory_busy) / machine.peak_dram_words_per_cycle();
  const double generators =
      ratio(counted.memory_words, counted.total.memory_busy) / machine.peak_generator_words_per_cycle();
  const std::string reach = fmt::format(" While they run, transfers reach {} of the {} peak",
                                        percent(std::max(dram, generators), 1),
                                        dram == generators  ? "DRAM's and the generators'"
                                        : dram > generators ? "DRAM's"
                                                            : "generators'");
  if (std::max(dram, generators) < saturated)
    return fmt::format("{}, {}.", reach, why_transfers_are_slow(result));
  return fmt::format("{}, and they move each word {:.1f} times.", reach,
                     ratio(counted.memory_words, counted.footprint_words));
}

std::string about_host(const Result& result) {
  const sim::Statistics& counted = result.statistics;
  if (2 * counted.total.host_sending <= counted.total.host_busy) {
    return fmt::format(
        " It runs scalar code, and {} of the arithmetic is streamed. --remarks says why each loop stays on "
        "the host.",
        percent(result.streamed_fraction(), 1));
  }
  return fmt::format(" It sends {} stream instructions at {} cycles each.{}",
                     grouped(counted.stream_instructions), result.machine.host.cycles_per_instruction,
                     about_strips(streamed_loop_with_most(
                         result, [](const sim::Activity& each) { return each.host_sending; })));
}

std::string about_limit(const Result& result) {
  switch (limit_of(result.statistics.total)) {
    case Limit::compute: return "Limited by compute." + about_compute(result);
    case Limit::srf_bandwidth: return "Limited by SRF bandwidth." + about_srf(result);
    case Limit::memory: return "Limited by memory." + about_memory(result);
    default: return "Limited by the host." + about_host(result);
  }
}

void add_sacrifices(const Result& result, std::vector<std::string>& paragraphs) {
  std::size_t told = 0;
  for (const LoopResult& loop : result.loops) {
    if (!loop.strip || loop.strip->sacrifices.empty() ||
        loop.activity.cycles() < least_told_share * result.cycles() || ++told > most_sacrificing_loops)
      continue;
    std::vector<std::string> clauses;
    for (const auto& [what, lacks] : loop.strip->sacrifices)
      clauses.push_back(fmt::format("{}, for want of {}", what, lacks));
    paragraphs.push_back(fmt::format("The loop at {}: {}.", label_of(loop), fmt::join(clauses, "; ")));
  }
}

std::string about_advice(const Result& result) {
  const Advice& advice = result.advice;
  const double least = 100 * (Advice::least_gain - 1);
  if (advice.settings.empty() && !result.options.files.empty() &&
      result.options.files.front().ends_with(".stream"))
    return "No advice for this compiled code. Its source could also gain by other clusters, or a larger SRF.";
  if (advice.settings.empty()) {
    return result.sensitivity.empty()
               ? fmt::format(
                     "No advice: the counts show no three settings that are sure to gain {:.0f}%. --explain "
                     "tries them.",
                     least)
               : fmt::format("No advice: none of the settings that were tried gains {:.0f}%.", least);
  }
  const std::string gain = advice.speedup ? fmt::format("is {:.2f} times as fast", *advice.speedup)
                                          : fmt::format("should gain {:.0f}% or more", least);
  return fmt::format("Advice: this machine {}{}:", gain,
                     advice.area == 1 ? "" : fmt::format(", for {:+.1f}% in area", 100 * (advice.area - 1)));
}

}  // namespace

std::vector<std::string> verdict(const Result& result) {
  std::vector<std::string> paragraphs = {about_limit(result)};
  add_sacrifices(result, paragraphs);
  paragraphs.push_back(about_advice(result));
  if (!result.advice.settings.empty())
    paragraphs.push_back(fmt::format("--set {}", fmt::join(texts_of(result.advice.settings), " --set ")));
  return paragraphs;
}

}  // namespace sf95c::report
