#include "stream_plan/memory_queues.h"

#include <algorithm>
#include <utility>

#include "stream_plan/placement.h"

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
  explicit Slots(int count) : free_at_(count) {}

  double next_free() const { return free_at_[next_]; }
  void take_until(double time) {
    free_at_[next_] = time;
    next_ = next_ + 1 == free_at_.size() ? 0 : next_ + 1;
  }

 private:
  std::vector<double> free_at_;
  std::size_t next_ = 0;
};

/// A request's time depends only on those before it, so it is known on arrival.
class Channel {
 public:
  Channel(const Machine& machine, std::optional<double> mean_service)
      : memory_(machine.memory),
        page_(page_words(machine)),
        mean_service_(mean_service),
        queue_(memory_.queue_entries),
        banks_(memory_.banks) {}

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
  std::int64_t position = 0;
  std::int64_t address = 0;
  Channel* channel = nullptr;
  double ready = 0;

  /// Of those that wait for one place, the one that has waited longest gets it.
  std::pair<double, double> turn() const { return {std::max(ready, channel->has_room_at()), ready}; }
};

}  // namespace

Progress progress_through_queues(const Stretch& stretch, std::optional<double> mean_service,
                                 const Machine& machine) {
  const Machine::Memory& memory = machine.memory;
  const double core_cycle = 1.0 * memory.clock_mhz / machine.clock_mhz;
  const double way_back = memory.t_cas + 1 + (memory.pipeline_cycles + 1) * core_cycle;
  std::vector<Channel> channels(memory.channels, Channel(machine, mean_service));
  std::vector<Generator> generators(stretch.patterns.size(),
                                    {Slots(memory.reorder_entries), stretch.position});
  const auto find_word = [&](std::size_t number) {
    Generator& each = generators[number];
    each.address = stretch.bases[number] + stretch.patterns[number].address_at(each.position++);
    each.channel = &channels[each.address % memory.channels];
  };
  for (std::size_t number = 0; number < generators.size(); ++number) find_word(number);

  const std::int64_t turnover =
      std::max(memory.queue_entries * memory.channels, least_turnover) * std::ssize(generators);
  Progress progress{.words = std::vector<double>(generators.size())};
  double start = 0;
  for (std::int64_t request = -settling_turnovers * turnover; request < timed_turnovers * turnover;
       ++request) {
    const auto next = std::ranges::min_element(generators, {}, &Generator::turn);
    const auto number = static_cast<std::size_t>(next - generators.begin());
    const bool is_store = stretch.patterns[number].is_store;
    const double now = next->turn().first;
    const double served = next->channel->serve(now, next->address, is_store);
    if (!is_store) next->reorder_buffer.take_until(served + way_back);
    next->ready = std::max(now + core_cycle, next->reorder_buffer.next_free());
    find_word(number);
    if (request < 0) {
      start = now;
    } else {
      progress.dram_cycles = now - start;
      ++progress.words[number];
    }
  }
  return progress;
}

}  // namespace sf95c::plan
