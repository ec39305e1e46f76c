#include "backend/time_model/memory_queues.h"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "backend/plan/placement.h"
#include "core/machine/divisor.h"

namespace sf95c::plan {
namespace {

/// How many times the queues turn over before the clock starts, and while it runs.
constexpr int settling_turnovers = 2;
constexpr int timed_turnovers = 4;

/// Enough requests for a turnover to span several records, however short the queues are.
constexpr int least_turnover = 64;

/// Places that are taken in turn, each until a known time.
class Slots {
 public:
  explicit Slots(int count) : free_at_(count), count_(count) {}

  double next_free() const { return next_free_; }
  void take_until(double time) {
    free_at_[next_] = time;
    next_ = next_ + 1 == count_ ? 0 : next_ + 1;
    next_free_ = free_at_[next_];
  }

 private:
  std::vector<double> free_at_;
  int count_;
  int next_ = 0;
  double next_free_ = 0;
};

/// A request's time depends only on those before it, so it is known on arrival.
class Channel {
 public:
  Channel(const Machine& machine, std::optional<double> mean_service)
      : memory_(machine.memory),
        page_(page_words(machine)),
        mean_service_(mean_service),
        queue_(memory_.queue_entries),
        banks_(mean_service ? 0 : memory_.banks) {}

  double has_room_at() const { return queue_.next_free(); }

  /// When it is read or written.
  double serve(double arrival, std::int64_t address, bool is_store) {
    last_ = mean_service_ ? std::max(arrival, last_ + *mean_service_)
                          : in_order(arrival, address / page_, is_store);
    queue_.take_until(last_);
    return last_;
  }

 private:
  struct Bank {
    std::int64_t page = -1;
    double activated = 0;
  };

  double in_order(double arrival, std::int64_t page, bool is_store) {
    Bank& bank = banks_[page % memory_.banks];
    double time = std::max(arrival, last_ + 1);
    if (std::exchange(bank.page, page) != page) {
      bank.activated = std::max(time, bank.activated + memory_.t_ras) + memory_.t_rp;
      time = bank.activated + memory_.t_rcd;
    }
    const bool turns = std::exchange(was_storing_, is_store) != is_store;
    return std::max(time, last_ + 1 + (turns ? memory_.turnaround : 0));
  }

  const Machine::Memory& memory_;
  std::int64_t page_;
  std::optional<double> mean_service_;
  Slots queue_;
  std::vector<Bank> banks_;
  double last_ = 0;
  bool was_storing_ = false;
};

struct Generator {
  Slots reorder_buffer;
  AddressWalk walk;
  bool is_store = false;
  std::int64_t address = 0;
  Channel* channel = nullptr;
  double ready = 0;
  int words = 0;

  double turn() const { return std::max(ready, channel->has_room_at()); }
};

std::int64_t turnover_of(const Stretch& stretch, const Machine::Memory& memory) {
  return std::max(memory.queue_entries * memory.channels, least_turnover) * std::ssize(stretch.patterns);
}

Progress progress_through_queues(const Stretch& stretch, std::optional<double> mean_service,
                                 const Machine& machine) {
  const Machine::Memory& memory = machine.memory;
  const double core_cycle = 1.0 * memory.clock_mhz / machine.clock_mhz;
  const double way_back = memory.t_cas + 1 + (memory.pipeline_cycles + 1) * core_cycle;
  std::vector<Channel> channels(memory.channels, Channel(machine, mean_service));
  const Divisor channel_count(memory.channels);
  const auto find_word = [&](Generator& each) {
    each.address = each.walk.next();
    each.channel = &channels[channel_count.remainder(each.address)];
  };
  std::vector<Generator> generators;
  generators.reserve(stretch.patterns.size());
  for (const AccessPattern& pattern : stretch.patterns) {
    find_word(generators.emplace_back(Generator{Slots(memory.reorder_entries),
                                                {pattern, stretch.bases[generators.size()], stretch.position},
                                                pattern.is_store}));
  }

  // Gives the time of the last. Of those that wait for one place, the one that has waited longest gets it.
  const auto send_requests = [&](std::int64_t count) {
    double now = 0;
    for (; count > 0; --count) {
      Generator* next = generators.data();
      now = next->turn();
      for (Generator& other : std::span(generators).subspan(1)) {
        const double turn = other.turn();
        next = turn < now || (turn == now && other.ready < next->ready) ? &other : next;
        now = std::min(now, turn);
      }
      const double served = next->channel->serve(now, next->address, next->is_store);
      if (!next->is_store) next->reorder_buffer.take_until(served + way_back);
      next->ready = std::max(now + core_cycle, next->reorder_buffer.next_free());
      ++next->words;
      find_word(*next);
    }
    return now;
  };
  const std::int64_t turnover = turnover_of(stretch, memory);
  const double start = send_requests(settling_turnovers * turnover);
  for (Generator& each : generators) each.words = 0;
  Progress progress{.dram_cycles = send_requests(timed_turnovers * turnover) - start};
  for (const Generator& each : generators) progress.words.push_back(each.words);
  return progress;
}

}  // namespace

Progress Queues::progress(const Stretch& stretch, std::optional<double> mean_service) {
  if (!mean_service || std::ranges::any_of(stretch.patterns, &AccessPattern::scattered_over))
    return progress_through_queues(stretch, mean_service, machine_);
  const std::int64_t channels = machine_.memory.channels;
  const auto residue = [&](std::int64_t words) { return (words % channels + channels) % channels; };
  const std::int64_t requests =
      (settling_turnovers + timed_turnovers) * turnover_of(stretch, machine_.memory);
  std::int64_t origin = 0;
  key_ = {std::bit_cast<std::int64_t>(*mean_service)};
  for (std::size_t number = 0; number < stretch.patterns.size(); ++number) {
    const AccessPattern& each = stretch.patterns[number];
    const std::int64_t first = AddressWalk(each, stretch.bases[number], stretch.position).next();
    if (number == 0) origin = first;
    const std::int64_t place = stretch.position % (each.record_words * each.interleaved);
    const bool takes_channels_in_turn =
        each.interleaved == 1 &&
        (residue(each.stride - each.record_words) == 0 || place + requests < each.record_words);
    key_.insert(key_.end(), {each.is_store ? 1 : 0, residue(first - origin),
                             takes_channels_in_turn ? 0 : each.record_words});
    if (!takes_channels_in_turn) key_.insert(key_.end(), {residue(each.stride), each.interleaved, place});
  }
  const auto [entry, is_new] = known_.try_emplace(key_);
  if (is_new) entry->second = progress_through_queues(stretch, mean_service, machine_);
  return entry->second;
}

}  // namespace sf95c::plan
