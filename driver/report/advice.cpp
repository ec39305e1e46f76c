#include "driver/report/advice.h"

#include <fmt/format.h>

#include "driver/report/figures.h"
#include "driver/report/limit.h"

namespace sf95c::report {
namespace {

using sim::Cause;

/// Transfers that reach this share of the peak are held back by bandwidth, and not by their pattern.
constexpr double saturated = 0.7;

/// Below this rate, opening rows takes longer than moving words.
constexpr double few_row_hits = 0.75;

std::string longer_strips(const Result& result) {
  const std::string limited_by = result.strip ? result.strip->loop.limited_by : "";
  if (limited_by == "srf_capacity") return "Longer strips would help, and need a larger srf.size.";
  if (limited_by == "user" || limited_by == "model") return "A larger --strip-size may help.";
  return "Longer innermost loops would help.";
}

std::string about_compute(const Result& result) {
  const sim::Activity& total = result.statistics.total;
  if (total[Cause::kernel_startup] > total[Cause::kernel_loop]) {
    return "Kernels spend longer starting and draining than looping. " + longer_strips(result);
  }
  const KernelResult* kernel = hottest(result.kernels);
  if (kernel == nullptr || kernel->bound.empty()) return "A larger clusters.count would help.";
  return fmt::format(
      "The hottest kernel, {}, is bound by {}. Easing that, or a larger clusters.count, would help.",
      kernel->name, kernel->bound);
}

std::string about_srf(const Result& result) {
  const sim::Activity& total = result.statistics.total;
  return fmt::format(
      "Kernels wait for streams {} of their time. More work on each word, a larger srf.block_words or a "
      "smaller srf.cycles_per_block would help.",
      percent(total[Cause::srf_stall], clusters_busy(total)));
}

std::string about_memory(const Result& result) {
  const sim::Statistics& counted = result.statistics;
  const Machine& machine = result.machine;
  const double possible = machine.peak_memory_words_per_cycle() * counted.total.memory_busy;
  const std::string rate =
      fmt::format("Transfers run at {} of peak", percent(counted.memory_words, possible));
  if (counted.memory_words >= saturated * possible) {
    const bool few_generators =
        machine.peak_generator_words_per_cycle() <= machine.peak_dram_words_per_cycle();
    return fmt::format(
        "{} and move each word {:.1f} times. Less traffic, or more memory.channels{}, would help.", rate,
        ratio(counted.memory_words, counted.footprint_words),
        few_generators ? " and memory.address_generators" : "");
  }
  const double burst_words = ratio(counted.memory_words, counted.dram.reads + counted.dram.writes);
  if (burst_words < machine.access_words() / 2.0) {
    return fmt::format(
        "{}, as they use only {:.1f} words of each {}-byte burst. Innermost loops that run along the first "
        "subscript would help.",
        rate, burst_words, machine.memory.burst_bytes);
  }
  if (result.row_hit_rate() < few_row_hits) {
    return fmt::format(
        "{}, as only {} of accesses find their DRAM row open. Innermost loops that run along "
        "the first subscript would help.",
        rate, percent(result.row_hit_rate(), 1));
  }
  return rate +
         ": they are short, run one at a time, or crowd onto one channel. Longer transfers with unit "
         "stride would help.";
}

std::string about_host(const Result& result) {
  const sim::Statistics& counted = result.statistics;
  const int price = result.machine.host.cycles_per_instruction;
  if (2 * counted.stream_instructions * price < counted.total.host_busy || counted.stream_instructions == 0) {
    return fmt::format(
        "It runs scalar code, and {} of the arithmetic is streamed. --remarks says why each loop "
        "stays on the host, and what would help.",
        percent(result.streamed_fraction(), 1));
  }
  return fmt::format("It sends {} stream instructions at {} cycles each (host.cycles_per_instruction). {}",
                     grouped(counted.stream_instructions), price, longer_strips(result));
}

}  // namespace

std::string advice(const Result& result) {
  switch (limit_of(result.statistics.total)) {
    case Limit::compute: return "Limited by compute. " + about_compute(result);
    case Limit::srf_bandwidth: return "Limited by SRF bandwidth. " + about_srf(result);
    case Limit::memory: return "Limited by memory. " + about_memory(result);
    default: return "Limited by the host. " + about_host(result);
  }
}

}  // namespace sf95c::report
