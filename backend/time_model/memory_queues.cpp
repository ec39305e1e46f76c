#include "backend/time_model/memory_queues.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>
#include <utility>

#include "backend/time_model/request_walk.h"
#include "core/machine/dram_gaps.h"

namespace sf95c::plan {
namespace {

/// How many times the queues turn over before the clock starts, and while it runs.
constexpr int settling_turnovers = 2;
constexpr int timed_turnovers = 4;

/// Enough requests for a turnover to span several records, however short the queues are.
constexpr int least_turnover = 64;

/// A pattern that keeps returning to a few bursts has few requests for its words, and walking those is the
/// work. So a request counts once for each time that its words would fill this many bursts.
constexpr int bursts_of_a_count = 4;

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
        gaps_(memory_),
        mean_service_(mean_service),
        queue_(memory_.queue_entries),
        banks_(mean_service ? 0 : memory_.banks) {}

  double has_room_at() const { return queue_.next_free(); }

  /// When it is read or written.
  double serve(double arrival, const DramLocation& location, bool is_store) {
    last_ = mean_service_ ? std::max(arrival, last_ + *mean_service_) : in_order(arrival, location, is_store);
    queue_.take_until(last_);
    return last_;
  }

 private:
  struct Bank {
    std::int64_t page = -1;
    double closable = 0;
  };

  double in_order(double arrival, const DramLocation& location, bool is_store) {
    Bank& bank = banks_[location.bank];
    double time = std::max(arrival, last_ + 1);
    if (std::exchange(bank.page, location.page) != location.page) {
      const double activated = std::max(time, bank.closable) + memory_.t_rp;
      bank.closable = activated + memory_.t_ras;
      time = activated + memory_.t_rcd;
    }
    const int group = location.bank % memory_.bank_groups;
    const bool stays = std::exchange(last_group_, group) == group;
    const int gap = std::exchange(was_storing_, is_store) == is_store
                        ? (stays ? gaps_.group_column_to_column : gaps_.column_to_column)
                    : is_store ? gaps_.read_to_write
                               : std::max(gaps_.write_to_read, stays ? gaps_.group_write_to_read : 0);
    time = std::max(time, last_ + gap);
    bank.closable =
        std::max(bank.closable, time + (is_store ? gaps_.write_to_precharge : gaps_.read_to_precharge));
    return time;
  }

  const Machine::Memory& memory_;
  DramGaps gaps_;
  std::optional<double> mean_service_;
  Slots queue_;
  std::vector<Bank> banks_;
  double last_ = 0;
  int last_group_ = 0;
  bool was_storing_ = false;
};

struct Generator {
  Slots reorder_buffer;
  RequestWalk walk;
  bool is_store = false;
  Channel* channel = nullptr;
  double ready = 0;
  int words = 0;

  double turn() const { return std::max(ready, channel->has_room_at()); }
};

/// Those whose words a reorder buffer holds.
int requests_in_flight(RequestWalk walk, const Machine::Memory& memory) {
  if (!memory.has_bursts()) return memory.reorder_entries;
  int requests = 0;
  for (int words = 0; words < memory.reorder_entries; ++requests) {
    walk.next();
    words += walk.words();
  }
  return requests;
}

std::int64_t turnover_of(const Stretch& stretch, const Machine::Memory& memory) {
  return std::max(memory.queue_entries * memory.channels, least_turnover) * std::ssize(stretch.patterns);
}

Progress progress_through_queues(const Stretch& stretch, std::optional<double> mean_service,
                                 const Machine& machine) {
  const Machine::Memory& memory = machine.memory;
  const double core_cycle = 1.0 * memory.clock_mhz / machine.clock_mhz;
  const double word_cycle = core_cycle / memory.generator_words;
  const double way_back = DramGaps(memory).read_to_end + (memory.pipeline_cycles + 1) * core_cycle;
  std::vector<Channel> channels(memory.channels, Channel(machine, mean_service));
  const AddressMap map(machine);
  const auto find_request = [&](Generator& each) {
    each.walk.next();
    each.channel = &channels[each.walk.location().channel];
  };
  std::vector<Generator> generators;
  generators.reserve(stretch.patterns.size());
  for (const AccessPattern& pattern : stretch.patterns) {
    const RequestWalk walk(pattern, stretch.bases[generators.size()], stretch.position, map, machine);
    find_request(
        generators.emplace_back(Generator{Slots(requests_in_flight(walk, memory)), walk, pattern.is_store}));
  }

  // Gives the time of the last. Of those that wait for one place, the one that has waited longest gets it.
  const int words_of_a_count = bursts_of_a_count * machine.access_words();
  std::int64_t sent = 0;
  const auto send_requests = [&](std::int64_t count) {
    double now = 0;
    for (sent = 0; count > 0; ++sent) {
      Generator* next = generators.data();
      now = next->turn();
      for (Generator& other : std::span(generators).subspan(1)) {
        const double turn = other.turn();
        next = turn < now || (turn == now && other.ready < next->ready) ? &other : next;
        now = std::min(now, turn);
      }
      const double served = next->channel->serve(now, next->walk.location(), next->is_store);
      if (!next->is_store) next->reorder_buffer.take_until(served + way_back);
      next->ready = std::max(now + next->walk.words() * word_cycle, next->reorder_buffer.next_free());
      next->words += next->walk.words();
      count -= std::max(next->walk.words() / words_of_a_count, 1);
      find_request(*next);
    }
    return now;
  };
  const std::int64_t turnover = turnover_of(stretch, memory);

  // Answers without a mean service are not shared, so there deep queues turn over only once in each phase.
  const auto requests_of = [&](int turnovers) {
    return mean_service ? turnovers * turnover
                        : std::max(turnover, turnovers * least_turnover * std::ssize(stretch.patterns));
  };
  const double start = send_requests(requests_of(settling_turnovers));
  for (Generator& each : generators) each.words = 0;
  Progress progress{.dram_cycles = send_requests(requests_of(timed_turnovers)) - start};
  progress.busy_share = std::min(
      mean_service.value_or(0) * static_cast<double>(sent) / memory.channels / progress.dram_cycles, 1.0);
  for (const Generator& each : generators) progress.words.push_back(each.words);
  return progress;
}

}  // namespace

bool takes_channels_by_word(const Machine& machine) {
  return !machine.memory.has_bursts() && machine.memory.address_map[0] == AddressDigit::channel;
}

/// Services that are much the same share an answer.
Progress Queues::progress_in_bursts(const Stretch& stretch, double mean_service) {
  constexpr double step = 1.06;
  const auto steps = std::llround(std::log(mean_service) / std::log(step));
  const double rounded = std::pow(step, steps);
  key_ = {steps};
  for (const AccessPattern& each : stretch.patterns) each.append_to(key_);
  const auto [entry, is_new] = known_.try_emplace(key_);
  if (is_new) entry->second = progress_through_queues(stretch, rounded, machine_);
  Progress progress = entry->second;
  progress.dram_cycles *= 1 + progress.busy_share * (mean_service / rounded - 1);
  return progress;
}

Progress Queues::progress(const Stretch& stretch, std::optional<double> mean_service) {
  if (mean_service && machine_.memory.has_bursts()) return progress_in_bursts(stretch, *mean_service);
  if (!mean_service || !takes_channels_by_word(machine_) ||
      std::ranges::any_of(stretch.patterns, &AccessPattern::scattered_over))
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
