#include "backend/time_model/memory_batches.h"

#include <algorithm>
#include <cmath>

namespace sf95c::plan {
namespace {

constexpr int batches_per_sample = 3;

std::int64_t queued_loads(const Machine& machine) {
  const Machine::Memory& memory = machine.memory;
  const std::int64_t way =
      memory.pipeline_cycles + std::llround(1.0 * memory.t_cas * machine.clock_mhz / memory.clock_mhz);
  // Few bursts in flight wait for their latency, not for their channels, whose turns they share with later
  // ones.
  const std::int64_t least =
      memory.has_bursts() ? memory.queue_entries / 4 * memory.channels * machine.access_words() : 0;
  return std::max<std::int64_t>(std::max(memory.reorder_entries - way * memory.generator_words, least),
                                (memory.reorder_entries + 1) / 2);
}

}  // namespace

Batches::Batches(const std::vector<AccessPattern>& patterns, const Machine& machine)
    : patterns_(patterns),
      machine_(machine),
      memory_(machine.memory),
      gaps_(memory_),
      map_(machine),
      queued_loads_(queued_loads(machine)),
      banks_(static_cast<std::size_t>(memory_.channels) * memory_.banks),
      channels_(memory_.channels),
      group_accesses_(memory_.bank_groups) {}

double Batches::mean_service(const Stretch& stretch) {
  position_ = stretch.position;
  walks_.clear();
  for (const AccessPattern& pattern : patterns_)
    walks_.push_back({{pattern, stretch.bases[walks_.size()], position_, map_, machine_}, position_});
  next();  // only to open the rows
  requests_ = 0;
  double busy = 0;
  for (int batch = 0; batch < batches_per_sample; ++batch) busy += next();
  return busy / static_cast<double>(requests_);
}

/// The DRAM cycles of all channels for the next batch.
double Batches::next() {
  // While one of n transfers is served it refills one in n of the places, so its run is n / (n - 1) shares.
  const std::int64_t count = std::ssize(patterns_);
  const std::int64_t room = memory_.queue_entries * count / std::max<std::int64_t>(count - 1, 1);
  const bool has_loads = !std::ranges::all_of(patterns_, &AccessPattern::is_store);
  const std::int64_t end =
      position_ + (has_loads ? queued_loads_ : room * memory_.channels * machine_.access_words());
  bool is_full = false;
  while (!is_full && position_ < end) {
    for (std::size_t number = 0; number < walks_.size(); ++number) {
      auto& [requests, due] = walks_[number];
      if (due > position_) continue;
      requests.next();
      due += requests.words();
      ++requests_;
      wanted_bytes_ += requests.words() * machine_.word_bytes() * (patterns_[number].is_narrow ? 0.5 : 1);
      moved_bytes_ += machine_.access_bytes();
      is_full = add(requests.location(), patterns_[number].is_store).accesses > room || is_full;
    }
    position_ = std::ranges::min_element(walks_, {}, &Walk::due)->due;
  }

  double busy = 0;
  for (int channel = 0; channel < memory_.channels; ++channel) busy += serve(channel, is_full);
  return busy;
}

Batches::Channel& Batches::add(const DramLocation& location, bool is_store) {
  Channel& channel = channels_[location.channel];
  Bank& bank = banks_[location.channel * memory_.banks + location.bank];
  ++channel.accesses;
  ++bank.accesses;
  channel.stores += is_store ? 1 : 0;
  bank.stores += is_store ? 1 : 0;
  if (std::find(bank.wanted.rbegin(), bank.wanted.rend(), location.page) == bank.wanted.rend())
    bank.wanted.push_back(location.page);
  return channel;
}

/// The longest of the times of the command bus, the data bus, a bank group, a bank, and the activates. A full
/// queue still has requests of the last direction when the next batch starts, which saves a turn.
double Batches::serve(int number, bool is_full) {
  Channel& channel = channels_[number];
  if (channel.accesses == 0) return 0;
  const int in_group = gaps_.group_column_to_column;
  int activations = 0;
  int slowest_bank = 0;
  std::ranges::fill(group_accesses_, 0);
  for (int each = 0; each < memory_.banks; ++each) {
    Bank& bank = banks_[number * memory_.banks + each];
    if (bank.wanted.empty()) continue;
    const bool starts_open = std::ranges::count(bank.wanted, bank.open) > 0;
    const int rows = static_cast<int>(bank.wanted.size()) - (starts_open ? 1 : 0);
    const int stored_rows = rows * bank.stores / bank.accesses;
    const int recovery = stored_rows * std::max(gaps_.write_to_precharge - in_group, 0) +
                         (rows - stored_rows) * std::max(gaps_.read_to_precharge - in_group, 0);
    activations += rows;
    slowest_bank =
        std::max({slowest_bank, bank.accesses * in_group + rows * (memory_.t_rp + memory_.t_rcd) + recovery,
                  rows * (memory_.t_ras + memory_.t_rp)});
    group_accesses_[each % memory_.bank_groups] += bank.accesses;
    bank.open = bank.wanted.back() == bank.open ? bank.wanted.front() : bank.wanted.back();
    bank.wanted.clear();
    bank.accesses = bank.stores = 0;
  }
  const int turns = channel.stores > 0 && channel.stores < channel.accesses ? (is_full ? 1 : 2) : 0;
  const double turn = (gaps_.read_to_write + std::max(gaps_.write_to_read, gaps_.group_write_to_read)) / 2.0 -
                      gaps_.column_to_column;
  const int buses = std::max({channel.accesses + 2 * activations, channel.accesses * gaps_.column_to_column,
                              std::ranges::max(group_accesses_) * in_group});
  channel = {};
  return std::max({buses + turns * turn, 1.0 * slowest_bank,
                   activations * std::max(1.0 * memory_.t_rrd, memory_.t_faw / 4.0)});
}

}  // namespace sf95c::plan
