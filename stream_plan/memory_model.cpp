#include "stream_plan/memory_model.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "stream_plan/placement.h"

namespace sf95c::plan {
namespace {

constexpr int samples = 16;
constexpr int batches_per_sample = 3;

/// Bank phases are told apart to this share of a page.
constexpr int phases_per_page = 4;

double clock_ratio(const Machine& machine) {
  return 1.0 * machine.clock_mhz / machine.memory.clock_mhz;
}

/// Spreads the numbers from 0 up evenly over [0, range).
std::int64_t spread(std::int64_t number, std::int64_t range) {
  constexpr double golden = 0.6180339887498949;
  return static_cast<std::int64_t>(std::fmod(static_cast<double>(number) * golden, 1.0) *
                                   static_cast<double>(range));
}

std::int64_t address_at(std::int64_t position, const AccessPattern& pattern) {
  const auto word = static_cast<std::uint64_t>(position) * 0x9e3779b97f4a7c15U;
  if (pattern.scattered_over > 0)
    return static_cast<std::int64_t>(((word ^ word >> 29U) * word >> 20U) % pattern.scattered_over);
  const std::int64_t group = pattern.interleaved;
  const std::int64_t record = position / (group * pattern.record_words) * group + position % group;
  return record * pattern.stride + position / group % pattern.record_words;
}

/// The requests that the queues hold at once, which the scheduler can sort by row and by direction.
class Batches {
 public:
  Batches(const std::vector<AccessPattern>& patterns, const Machine& machine)
      : patterns_(patterns),
        memory_(machine.memory),
        page_(page_words(machine)),
        queued_loads_(std::max<std::int64_t>(memory_.reorder_entries - memory_.pipeline_cycles -
                                                 std::llround(memory_.t_cas * clock_ratio(machine)),
                                             (memory_.reorder_entries + 1) / 2)),
        banks_(static_cast<std::size_t>(memory_.channels) * memory_.banks),
        channels_(memory_.channels),
        backlogs_(memory_.channels) {}

  std::int64_t position = 0;

  /// DRAM cycles for the next batch of the transfers that start at these addresses.
  double next(const std::vector<std::int64_t>& bases) {
    // While one transfer is served it refills its part of the queue, so its run is twice its share.
    const std::int64_t room = memory_.queue_entries * std::min<std::int64_t>(std::ssize(patterns_), 2);
    const bool has_loads = !std::ranges::all_of(patterns_, &AccessPattern::is_store);
    const std::int64_t end = position + (has_loads ? queued_loads_ : room * memory_.channels);
    bool is_full = false;
    for (; !is_full && position < end; ++position) {
      for (std::size_t number = 0; number < patterns_.size(); ++number) {
        const std::int64_t address = bases[number] + address_at(position, patterns_[number]);
        is_full = add(address, patterns_[number].is_store).accesses > room || is_full;
      }
    }

    // A channel that is done goes on to the next batch, for as far as the slowest one's queue reaches.
    const double before = std::ranges::max(backlogs_);
    for (int channel = 0; channel < memory_.channels; ++channel)
      backlogs_[channel] += serve(channel, is_full);
    const double after = std::ranges::max(backlogs_);
    for (double& each : backlogs_) each = std::max(each, after - memory_.queue_entries);
    return after - before;
  }

 private:
  struct Bank {
    std::int64_t open = -1;
    std::vector<std::int64_t> wanted;
    int accesses = 0;
  };
  struct Channel {
    int accesses = 0;
    int stores = 0;
    bool was_storing = false;

    // In the order of arrival.
    int turns = 0;
    int misses = 0;
  };

  Channel& add(std::int64_t address, bool is_store) {
    const std::int64_t page = address / page_;
    Channel& channel = channels_[address % memory_.channels];
    Bank& bank = banks_[address % memory_.channels * memory_.banks + page % memory_.banks];
    ++channel.accesses;
    ++bank.accesses;
    channel.stores += is_store ? 1 : 0;
    channel.turns += std::exchange(channel.was_storing, is_store) != is_store ? 1 : 0;
    if (std::ranges::count(bank.wanted, page) == 0) bank.wanted.push_back(page);
    if (memory_.scheduler == DramScheduler::in_order)
      channel.misses += std::exchange(bank.open, page) != page ? 1 : 0;
    return channel;
  }

  /// A full queue still has requests of the last direction when the next batch starts, which saves a turn.
  double serve(int number, bool is_full) {
    Channel& channel = channels_[number];
    const int change = memory_.t_rp + memory_.t_rcd;
    int activations = 0;
    int slowest_bank = 0;
    for (int each = 0; each < memory_.banks; ++each) {
      Bank& bank = banks_[number * memory_.banks + each];
      if (bank.wanted.empty()) continue;
      const bool starts_open = std::ranges::count(bank.wanted, bank.open) > 0;
      const int rows = static_cast<int>(bank.wanted.size()) - (starts_open ? 1 : 0);
      activations += rows;
      slowest_bank =
          std::max({slowest_bank, bank.accesses + rows * change, rows * (memory_.t_ras + memory_.t_rp)});
      if (memory_.scheduler != DramScheduler::in_order)
        bank.open = bank.wanted.back() == bank.open ? bank.wanted.front() : bank.wanted.back();
      bank.wanted.clear();
      bank.accesses = 0;
    }
    const int turns = channel.stores > 0 && channel.stores < channel.accesses ? (is_full ? 1 : 2) : 0;
    const int cycles = memory_.scheduler == DramScheduler::in_order
                           ? channel.accesses + channel.misses * change + channel.turns * memory_.turnaround
                           : std::max({channel.accesses + 2 * activations + turns * memory_.turnaround,
                                       slowest_bank, activations * memory_.t_rrd});
    channel = {.was_storing = channel.was_storing};
    return cycles;
  }

  const std::vector<AccessPattern>& patterns_;
  const Machine::Memory& memory_;
  std::int64_t page_;
  std::int64_t queued_loads_;  ///< The entries of a reorder buffer whose words are not already on their way.
  std::vector<Bank> banks_;
  std::vector<Channel> channels_;
  std::vector<double> backlogs_;  ///< When each channel is free.
};

/// Transfers that change rows within a batch drift apart, whatever their gap.
bool keep_their_banks(const std::vector<AccessPattern>& patterns, const Machine& machine) {
  return std::ranges::all_of(patterns, [&](const AccessPattern& each) {
    const std::int64_t records =
        std::max(each.interleaved, machine.memory.reorder_entries / each.record_words);
    return records * each.stride < page_words(machine);
  });
}

double sampled_cycles(const std::vector<AccessPattern>& patterns, std::optional<std::int64_t> gap,
                      const Machine& machine) {
  const Machine::Memory& memory = machine.memory;
  const std::int64_t round = page_words(machine) * memory.banks;
  Batches batches(patterns, machine);
  double cycles = 0;
  std::int64_t words = 0;
  for (int sample = 0; sample < samples; ++sample) {
    std::vector<std::int64_t> bases = {4 * round + sample * page_words(machine) / samples};
    for (std::int64_t number = 1; number < std::ssize(patterns); ++number) {
      const std::int64_t bank = number == 1 ? sample : spread(sample + samples * number, memory.banks);
      const std::int64_t channel =
          (bases[0] + gap.value_or(sample * number + sample / memory.banks)) % memory.channels;
      const std::int64_t anywhere = round * number * memory.rows + bank * page_words(machine) +
                                    spread(sample * number + 1, memory.columns) * memory.channels + channel;
      bases.push_back(gap && keep_their_banks(patterns, machine) ? bases[0] + *gap : anywhere);
    }
    batches.position = spread(sample, patterns[0].record_words * patterns[0].interleaved);
    batches.next(bases);  // only to open the rows
    words -= batches.position;
    for (int batch = 0; batch < batches_per_sample; ++batch) cycles += batches.next(bases);
    words += batches.position;
  }
  const double refreshing =
      1.0 * (memory.t_rp + memory.refresh_cycles + memory.t_rcd) / memory.refresh_interval;
  return cycles / static_cast<double>(words) * clock_ratio(machine) / std::max(1 - refreshing, 0.1);
}

}  // namespace

double MemoryModel::cycles_per_word(std::vector<AccessPattern> patterns, std::optional<std::int64_t> gap) {
  if (gap && !keep_their_banks(patterns, machine_)) {
    gap = (*gap % machine_.memory.channels + machine_.memory.channels) % machine_.memory.channels;
  } else if (gap) {  // beyond the rows that both could share, only the bank counts
    const std::int64_t round = page_words(machine_) * machine_.memory.banks;
    const std::int64_t step =
        std::max<std::int64_t>(page_words(machine_) / phases_per_page / machine_.memory.channels, 1) *
        machine_.memory.channels;
    const std::int64_t near = std::abs(*gap) < round ? *gap : round + (*gap % round + round) % round;
    gap = std::llround(static_cast<double>(near) / static_cast<double>(step)) * step +
          near % machine_.memory.channels;
  } else {
    std::ranges::sort(patterns);
  }
  const auto [entry, is_new] = known_.try_emplace({patterns, gap});
  const bool has_loads = !std::ranges::all_of(patterns, &AccessPattern::is_store);
  const double on_generator = std::max(has_loads ? latency(false) / machine_.memory.reorder_entries : 0, 1.0);
  if (is_new) entry->second = std::max(sampled_cycles(patterns, gap, machine_), on_generator);
  return entry->second;
}

double MemoryModel::latency(bool is_store) const {
  const Machine::Memory& memory = machine_.memory;
  return memory.pipeline_cycles * (is_store ? 0.5 : 1) + machine_.srf.cycles_per_block +
         (memory.t_rcd + memory.t_cas) * clock_ratio(machine_);
}

}  // namespace sf95c::plan
