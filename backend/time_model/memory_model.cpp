#include "backend/time_model/memory_model.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "backend/plan/placement.h"
#include "core/machine/divisor.h"

namespace sf95c::plan {
namespace {

constexpr int sampled_transfers = 16;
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

/// The requests that the queues hold at once, which the scheduler can sort by row and by direction.
class Batches {
 public:
  Batches(const std::vector<AccessPattern>& patterns, const Machine& machine)
      : patterns_(patterns),
        memory_(machine.memory),
        page_(page_words(machine)),
        channel_count_(memory_.channels),
        bank_count_(memory_.banks),
        queued_loads_(std::max<std::int64_t>(memory_.reorder_entries - memory_.pipeline_cycles -
                                                 std::llround(memory_.t_cas * clock_ratio(machine)),
                                             (memory_.reorder_entries + 1) / 2)),
        banks_(static_cast<std::size_t>(memory_.channels) * memory_.banks),
        channels_(memory_.channels) {}

  /// The DRAM cycles for which a request keeps its channel busy.
  double mean_service(const Stretch& stretch) {
    position_ = stretch.position;
    walks_.clear();
    for (const AccessPattern& pattern : patterns_)
      walks_.emplace_back(pattern, stretch.bases[walks_.size()], position_);
    next();  // only to open the rows
    const std::int64_t first = position_;
    double busy = 0;
    for (int batch = 0; batch < batches_per_sample; ++batch) busy += next();
    return busy / static_cast<double>((position_ - first) * std::ssize(patterns_));
  }

 private:
  /// The DRAM cycles of all channels for the next batch.
  double next() {
    // While one of n transfers is served it refills one in n of the places, so its run is n / (n - 1) shares.
    const std::int64_t count = std::ssize(patterns_);
    const std::int64_t room = memory_.queue_entries * count / std::max<std::int64_t>(count - 1, 1);
    const bool has_loads = !std::ranges::all_of(patterns_, &AccessPattern::is_store);
    const std::int64_t end = position_ + (has_loads ? queued_loads_ : room * memory_.channels);
    bool is_full = false;
    for (; !is_full && position_ < end; ++position_) {
      for (std::size_t number = 0; number < walks_.size(); ++number)
        is_full = add(walks_[number].next(), patterns_[number].is_store).accesses > room || is_full;
    }

    double busy = 0;
    for (int channel = 0; channel < memory_.channels; ++channel) busy += serve(channel, is_full);
    return busy;
  }

  struct Bank {
    std::int64_t open = -1;
    std::vector<std::int64_t> wanted;
    int accesses = 0;
  };
  struct Channel {
    int accesses = 0;
    int stores = 0;
  };

  Channel& add(std::int64_t address, bool is_store) {
    const std::int64_t page = page_.quotient(address);
    const std::int64_t number = channel_count_.remainder(address);
    Channel& channel = channels_[number];
    Bank& bank = banks_[number * memory_.banks + bank_count_.remainder(page)];
    ++channel.accesses;
    ++bank.accesses;
    channel.stores += is_store ? 1 : 0;
    if (std::find(bank.wanted.rbegin(), bank.wanted.rend(), page) == bank.wanted.rend())
      bank.wanted.push_back(page);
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
      bank.open = bank.wanted.back() == bank.open ? bank.wanted.front() : bank.wanted.back();
      bank.wanted.clear();
      bank.accesses = 0;
    }
    const int turns = channel.stores > 0 && channel.stores < channel.accesses ? (is_full ? 1 : 2) : 0;
    const int cycles = std::max({channel.accesses + 2 * activations + turns * memory_.turnaround,
                                 slowest_bank, activations * memory_.t_rrd});
    channel = {};
    return cycles;
  }

  const std::vector<AccessPattern>& patterns_;
  const Machine::Memory& memory_;
  Divisor page_;
  Divisor channel_count_;
  Divisor bank_count_;
  std::int64_t queued_loads_;  ///< The entries of a reorder buffer whose words are not already on their way.
  std::vector<Bank> banks_;
  std::vector<Channel> channels_;
  std::vector<AddressWalk> walks_;
  std::int64_t position_ = 0;
};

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
  const int channels = machine.memory.channels;
  const std::int64_t round = page_words(machine) * machine.memory.banks;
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
  const std::int64_t round = page_words(machine) * memory.banks;
  std::vector<std::int64_t> bases = {4 * round + sample * page_words(machine) / sampled_transfers};
  for (std::int64_t number = 1; number < std::ssize(patterns); ++number) {
    const std::optional<std::int64_t> gap = gaps[number - 1];
    const std::int64_t bank =
        number == 1 ? sample : spread(sample + sampled_transfers * number, memory.banks);
    const std::int64_t channel =
        (bases[0] + gap.value_or(sample * number + sample / memory.banks)) % memory.channels;
    const std::int64_t anywhere = round * number * memory.rows + bank * page_words(machine) +
                                  spread(sample * number + 1, memory.columns) * memory.channels + channel;
    bases.push_back(gap && keep_their_banks(patterns, machine) ? bases[0] + *gap : anywhere);
  }
  return {patterns, bases, spread(sample, patterns[0].record_words * patterns[0].interleaved)};
}

std::vector<double> sampled_speeds(const std::vector<AccessPattern>& patterns, const Gaps& gaps,
                                   Queues& queues, const Machine& machine) {
  const Machine::Memory& memory = machine.memory;
  Batches batches(patterns, machine);
  double cycles = 0;
  std::vector<double> speeds(patterns.size());
  for (int sample = 0; sample < sampled_transfers; ++sample) {
    const Stretch stretch = stretch_of(sample, patterns, gaps, machine);
    const Progress progress = queues.progress(stretch, memory.scheduler == DramScheduler::in_order
                                                           ? std::nullopt
                                                           : std::optional(batches.mean_service(stretch)));
    cycles += progress.dram_cycles;
    std::ranges::transform(speeds, progress.words, speeds.begin(), std::plus());
  }
  const double refreshing =
      1.0 * (memory.t_rp + memory.refresh_cycles + memory.t_rcd) / memory.refresh_interval;
  for (double& each : speeds)
    each = std::max(each, 1.0) / cycles / clock_ratio(machine) * std::max(1 - refreshing, 0.1);
  return speeds;
}

}  // namespace

const std::vector<double>& MemoryModel::speeds(const std::vector<AccessPattern>& patterns, Gaps gaps) {
  const int channels = machine_.memory.channels;
  const bool banks_count = keep_their_banks(patterns, machine_);
  gaps.resize(patterns.size() - 1);
  for (std::optional<std::int64_t>& gap : gaps) {
    if (gap)
      gap = banks_count ? rounded_gap(*gap, gaps.size(), machine_) : (*gap % channels + channels) % channels;
  }
  key_.clear();
  for (const AccessPattern& each : patterns)
    key_.insert(key_.end(), {each.record_words, each.stride, each.interleaved, each.scattered_over,
                             each.is_store ? 1 : 0});
  for (const std::optional<std::int64_t>& gap : gaps) key_.push_back(gap.value_or(INT64_MIN));
  const auto [entry, is_new] = known_.try_emplace(key_);
  if (is_new) entry->second = sampled_speeds(patterns, gaps, queues_, machine_);
  return entry->second;
}

double MemoryModel::cycles_per_word(const std::vector<AccessPattern>& patterns, Gaps gaps) {
  const std::vector<double>& each = speeds(patterns, std::move(gaps));
  return static_cast<double>(each.size()) / std::reduce(each.begin(), each.end());
}

double MemoryModel::latency(bool is_store) const {
  const Machine::Memory& memory = machine_.memory;
  return memory.pipeline_cycles * (is_store ? 0.5 : 1) + machine_.srf.cycles_per_block +
         (memory.t_rcd + memory.t_cas) * clock_ratio(machine_);
}

}  // namespace sf95c::plan
