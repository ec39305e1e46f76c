#include "backend/time_model/memory_model.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "backend/time_model/memory_batches.h"
#include "core/machine/dram_gaps.h"

namespace sf95c::plan {
namespace {

constexpr int sampled_transfers = 16;

/// Where the generators are the limit, partial bursts take no longer, but they still cost the DRAM's energy.
/// Bursts that carry nothing count as this share of the time more, which lets a tile that is wide enough to
/// fill them win although its pipeline takes a little longer to fill.
constexpr double price_of_waste = 0.6;

/// Bank phases are told apart to this share of a page.
constexpr int phases_per_page = 4;

/// With bursts an answer takes milliseconds, and a triangular nest asks about ever new lengths. After so many
/// answers, further questions are rounded.
constexpr std::size_t most_exact_answers = 1000;

/// To powers of two. A stride is put off them, since those would meet in one bank.
AccessPattern roughly(AccessPattern pattern, const Machine& machine) {
  const auto rounded = [](std::int64_t count) {
    return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(count + count / 2)));
  };
  const std::int64_t record = rounded(pattern.record_words);
  if (pattern.stride == pattern.record_words) {
    pattern.stride = record;
  } else if (pattern.stride > pattern.record_words) {
    pattern.stride =
        std::max(rounded(pattern.stride), record) + (pattern.stride > machine.access_words() ? 1 : 0);
  }
  pattern.record_words = record;
  pattern.interleaved = rounded(pattern.interleaved);
  pattern.scattered_over = rounded(pattern.scattered_over);
  return pattern;
}

double clock_ratio(const Machine& machine) {
  return 1.0 * machine.clock_mhz / machine.memory.clock_mhz;
}

double share_between_refreshes(const Machine::Memory& memory) {
  return std::max(1 - 1.0 * (memory.t_rp + memory.refresh_cycles + memory.t_rcd) / memory.refresh_interval,
                  0.1);
}

/// Spreads the numbers from 0 up evenly over [0, range).
std::int64_t spread(std::int64_t number, std::int64_t range) {
  constexpr double golden = 0.6180339887498949;
  return static_cast<std::int64_t>(std::fmod(static_cast<double>(number) * golden, 1.0) *
                                   static_cast<double>(range));
}

/// The words after which the channels repeat, if a gap's remainder by it matters.
int channel_period(const Machine& machine) {
  return takes_channels_by_word(machine) ? machine.memory.channels : 1;
}

/// Transfers that change rows within a batch drift apart, whatever their gap.
bool keep_their_banks(const std::vector<AccessPattern>& patterns, const Machine& machine) {
  return std::ranges::all_of(patterns, [&](const AccessPattern& each) {
    const std::int64_t records =
        std::max(each.interleaved, machine.memory.reorder_entries / each.record_words);
    return records * each.stride < page_words(machine);
  });
}

/// Beyond the rows that both could share, only the bank counts. Of several gaps each is rounded to a page, or
/// there would be too many cases.
std::int64_t rounded_gap(std::int64_t gap, std::size_t gaps, const Machine& machine) {
  const int channels = channel_period(machine);
  const std::int64_t round = round_words(machine);
  const std::int64_t step =
      std::max<std::int64_t>(page_words(machine) / (gaps == 1 ? phases_per_page : 1) / channels, 1) *
      channels;
  const std::int64_t near = std::abs(gap) < round ? gap : round + (gap % round + round) % round;
  return std::llround(static_cast<double>(near) / static_cast<double>(step)) * step +
         (gaps == 1 ? near % channels : 0);
}

Stretch stretch_of(int sample, const std::vector<AccessPattern>& patterns, const Gaps& gaps,
                   const Machine& machine) {
  const Machine::Memory& memory = machine.memory;
  const std::int64_t round = round_words(machine);
  const std::int64_t page = page_words(machine);
  const int pages = pages_per_round(machine);
  const int channels = channel_period(machine);

  // The records of successive strips follow each other, and so begin at different places of a burst.
  const int burst = machine.access_words();
  const auto in_burst = [&](std::int64_t number) {
    const AccessPattern& pattern = patterns[number];
    return sample * pattern.record_words / (pattern.is_narrow ? 2 : 1) % burst;
  };
  std::vector<std::int64_t> bases = {4 * round + sample * page / sampled_transfers / burst * burst +
                                     in_burst(0)};
  for (std::int64_t number = 1; number < std::ssize(patterns); ++number) {
    const std::optional<std::int64_t> gap = gaps[number - 1];
    const std::int64_t bank = number == 1 ? sample : spread(sample + sampled_transfers * number, pages);
    const std::int64_t channel = (bases[0] + gap.value_or(sample * number + sample / pages)) % channels;
    const std::int64_t column = spread(sample * number + 1, page / channels / burst) * channels * burst;
    const std::int64_t anywhere =
        round * number * memory.rows + bank * page + column + channel + in_burst(number);
    bases.push_back(gap && keep_their_banks(patterns, machine)
                        ? (bases[0] + *gap) / burst * burst + in_burst(number)
                        : anywhere);
  }
  return {patterns, bases, spread(sample, patterns[0].record_words * patterns[0].interleaved)};
}

std::vector<double> sampled_speeds(const std::vector<AccessPattern>& patterns, const Gaps& gaps,
                                   Queues& queues, bool prices_waste, const Machine& machine) {
  const Machine::Memory& memory = machine.memory;
  Batches batches(patterns, machine);
  const bool has_deep_queues = memory.has_bursts() && memory.scheduler != DramScheduler::in_order;
  const Stretch typical = stretch_of(0, patterns, Gaps(gaps.size()), machine);
  double cycles = 0;
  std::vector<double> speeds(patterns.size());
  for (int sample = 0; sample < sampled_transfers; ++sample) {
    const Stretch stretch = stretch_of(sample, patterns, gaps, machine);
    const Progress progress = queues.progress(has_deep_queues ? typical : stretch,
                                              memory.scheduler == DramScheduler::in_order
                                                  ? std::nullopt
                                                  : std::optional(batches.mean_service(stretch)));
    cycles += progress.dram_cycles;
    std::ranges::transform(speeds, progress.words, speeds.begin(), std::plus());
  }
  if (prices_waste) cycles *= 1 + price_of_waste * batches.wasted_share();
  for (double& each : speeds)
    each = std::max(each, 1.0) / cycles / clock_ratio(machine) * share_between_refreshes(memory);
  return speeds;
}

}  // namespace

const std::vector<double>& MemoryModel::speeds(const std::vector<AccessPattern>& patterns, Gaps gaps) {
  const int channels = channel_period(machine_);
  const bool banks_count = keep_their_banks(patterns, machine_);
  gaps.resize(patterns.size() - 1);
  for (std::optional<std::int64_t>& gap : gaps) {
    if (gap)
      gap = banks_count ? rounded_gap(*gap, gaps.size(), machine_) : (*gap % channels + channels) % channels;
  }
  const auto set_key = [&](const std::vector<AccessPattern>& of) {
    key_ = {prices_waste && machine_.memory.has_bursts() ? 1 : 0};
    for (const AccessPattern& each : of) each.append_to(key_);
    for (const std::optional<std::int64_t>& gap : gaps) key_.push_back(gap.value_or(INT64_MIN));
  };
  set_key(patterns);
  if (const auto found = known_.find(key_); found != known_.end()) return found->second;
  std::vector<AccessPattern> asked = patterns;
  if (machine_.memory.has_bursts() && known_.size() >= most_exact_answers) {
    for (AccessPattern& each : asked) each = roughly(each, machine_);
    std::ranges::fill(gaps, std::nullopt);
    set_key(asked);
  }
  const auto [entry, is_new] = known_.try_emplace(key_);
  const auto sample = [&] { return sampled_speeds(asked, gaps, queues_, prices_waste, machine_); };
  if (is_new) entry->second = shared_ != nullptr ? shared_->of(key_, 1, sample) : sample();
  return entry->second;
}

double MemoryModel::cycles_per_word(const std::vector<AccessPattern>& patterns, Gaps gaps) {
  const std::vector<double>& each = speeds(patterns, std::move(gaps));
  return static_cast<double>(each.size()) / std::reduce(each.begin(), each.end());
}

double MemoryModel::latency(bool is_store, double words) const {
  const Machine::Memory& memory = machine_.memory;

  // With bursts even a short transfer needs a row in each group, and mostly finds other rows open. If the
  // generators and its words can fill the queues, its last burst also waits for a run in the other direction.
  constexpr double queue_ahead = 1.0 / 3;
  const double load =
      std::min({machine_.peak_generator_words_per_cycle() / machine_.peak_dram_words_per_cycle(),
                words / (memory.queue_entries * memory.channels * machine_.access_words()), 1.0});
  const double opening = !memory.has_bursts()
                             ? 0
                             : memory.t_rp + (memory.bank_groups - 1) * memory.t_rrd +
                                   load * queue_ahead * memory.queue_entries * memory.burst_cycles;
  const double cycles = memory.pipeline_cycles * (is_store ? 0.5 : 1) + machine_.cycles_per_block() +
                        (opening + memory.t_rcd + DramGaps(memory).read_to_end - 1) * clock_ratio(machine_);
  return memory.has_bursts() ? cycles / share_between_refreshes(memory) : cycles;
}

}  // namespace sf95c::plan
