#include "backend/time_model/timeline.h"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cmath>
#include <functional>
#include <utility>

#include "core/machine/address_map.h"

namespace sf95c::plan {
namespace {

using Instruction = Timeline::Instruction;
using Unit = Timeline::Unit;

/// What is left of a duration after rounding.
constexpr double nothing = 1e-6;

}  // namespace

void Timeline::work(double host_cycles) {
  host_total_ += weight * host_cycles;
  while (host_cycles > nothing) host_cycles -= step(host_cycles);
}

void Timeline::wait() {
  step(HUGE_VAL);
  host_total_ = std::max(host_total_, total_);
}

template <class Test>
void Timeline::run_while(Test&& is_in_the_way) {
  while (std::ranges::any_of(scoreboard_, [&](const Entry* each) { return is_in_the_way(*each); })) wait();
}

/// The host sends an instruction, for which this is the place.
Timeline::Entry& Timeline::admit() {
  while (std::ssize(scoreboard_) >= machine_.controller.scoreboard) wait();
  work(machine_.host.cycles_per_instruction);
  if (unused_.empty()) unused_.push_back(&entries_.emplace_back());
  Entry& entry = *unused_.back();
  unused_.pop_back();
  entry.is_issued = false;
  entry.weight = weight;
  entry.sent_at = host_total_;
  entry.serial = sent_++;
  entry.speed = 1;
  entry.moved = 0;
  return entry;
}

void Timeline::await(const isa::Tag& tag, const std::vector<Value>& registers,
                     std::vector<Entry*> Entry::*list, Entry& entry) {
  if (tag.name >= std::ssize(carriers_)) return;
  for (const Carrier& carrier : carriers_[tag.name]) {
    if ((tag.index != isa::no_operand && carrier.index != registers[tag.index].integer()) ||
        carrier.is_complete())
      continue;
    std::vector<Entry*>& waiting = carrier.entry->*list;
    if ((list == &Entry::await_issue && carrier.entry->is_issued) ||
        (!waiting.empty() && waiting.back() == &entry))
      continue;
    waiting.push_back(&entry);
    ++entry.unmet;
  }
}

void Timeline::send(const Instruction& instruction, const isa::Ordering& ordering,
                    const std::vector<Value>& registers) {
  Entry& entry = admit();
  entry.what = instruction;
  for (const isa::Tag& tag : ordering.after_completion)
    await(tag, registers, &Entry::await_completion, entry);
  for (const isa::Tag& tag : ordering.after_issue) await(tag, registers, &Entry::await_issue, entry);
  for (const isa::Tag& tag : ordering.tags) {
    if (tag.name >= std::ssize(carriers_)) carriers_.resize(tag.name + 1);
    std::vector<Carrier>& carriers = carriers_[tag.name];
    if (carriers.size() == carriers.capacity()) std::erase_if(carriers, std::mem_fn(&Carrier::is_complete));
    carriers.push_back(
        {tag.index != isa::no_operand ? registers[tag.index].integer() : 0, entry.serial, &entry});
  }
  scoreboard_.push_back(&entry);
  may_be_ready_ = may_be_ready_ || entry.unmet == 0;
}

void Timeline::await_answer() {
  run_while([&](const Entry& each) { return each.serial + 1 == sent_; });
}

void Timeline::await_word(ir::VariableId array, std::optional<std::int64_t> word, bool writes) {
  run_while([&](const Entry& each) {
    const auto ahead = static_cast<double>(word && each.what.address ? *word - *each.what.address : 0);
    return each.what.array == array && ahead >= 0 && ahead < each.what.span &&
           (writes || each.what.pattern.is_store);
  });
}

double Timeline::finish() {
  while (!scoreboard_.empty()) wait();
  return total_ = std::max({total_, host_total_, memory_total_});
}

/// The oldest that is ready.
void Timeline::pick() {
  const auto running = [&](Unit unit) {
    return std::ranges::count_if(running_, [&](const Entry* each) { return each->what.unit == unit; });
  };
  const bool has_generator = running(Unit::generator) < machine_.memory.address_generators;
  const bool has_clusters = running(Unit::clusters) == 0;
  for (Entry* entry : scoreboard_) {
    if (entry->unmet > 0 || entry->is_issued) continue;
    if (entry->what.unit == Unit::generator ? has_generator
                                            : entry->what.unit == Unit::controller || has_clusters) {
      issuing_ = entry;
      issue_left_ = machine_.controller.issue_cycles;
      return;
    }
  }
  may_be_ready_ = false;
}

void Timeline::issue() {
  Entry* const entry = std::exchange(issuing_, nullptr);
  entry->is_issued = true;
  speeds_are_set_ = speeds_are_set_ && entry->what.unit == Unit::controller;
  for (Entry* later : entry->await_issue) --later->unmet;
  entry->await_issue.clear();
  running_.insert(std::ranges::upper_bound(running_, entry->serial, {}, &Entry::serial), entry);
}

void Timeline::complete(Entry* entry) {
  if (scoreboard_.front() == entry) total_ = std::max(total_, entry->sent_at);
  scoreboard_.erase(std::ranges::find(scoreboard_, entry));
  for (Entry* later : entry->await_completion) --later->unmet;
  entry->await_completion.clear();
  entry->serial = -1;
  unused_.push_back(entry);
  may_be_ready_ = true;
}

/// Known within one array, or between two that have been placed, unless one transfer overtakes the other by a
/// round of the banks. `side` asks for a low (-1), the middle (0) or a high (1) value while both run.
std::optional<std::int64_t> Timeline::gap_between(const Entry& first, const Entry& second, int side) const {
  const Instruction& a = first.what;
  const Instruction& b = second.what;
  const auto pace = [](const Instruction& each) {
    return static_cast<double>(each.pattern.stride) / static_cast<double>(each.pattern.record_words);
  };
  const double drift = std::min(a.words, b.words) * (pace(b) - pace(a));
  if (!a.address || !b.address || std::abs(drift) > static_cast<double>(round_words(machine_)))
    return std::nullopt;
  const auto progress = [](const Entry& each) {
    return each.moved / static_cast<double>(each.what.pattern.record_words);
  };
  const std::int64_t lead = a.pattern.stride == b.pattern.stride
                                ? std::llround(progress(second) - progress(first)) * a.pattern.stride
                                : std::llround(second.moved * pace(b) - first.moved * pace(a));

  // Which of two starts first is easily upset, so their gap is known only to a part of their length.
  const double doubt = std::min(first.moved + a.words, second.moved + b.words) / 2 + std::abs(drift) / 3;
  const int channels = machine_.memory.channels;
  const std::int64_t gap =
      *b.address - *a.address + lead + std::llround(drift / 2 + side * doubt) / channels * channels;
  if (a.array == b.array) return gap;
  if (!model_.placement.banks.contains(a.array) || !model_.placement.banks.contains(b.array))
    return std::nullopt;
  const std::int64_t far = std::int64_t{pages_per_round(machine_)} * machine_.memory.rows;
  return gap + (far + model_.placement.banks.at(b.array) - model_.placement.banks.at(a.array)) *
                   page_words(machine_);
}

/// The transfers share the DRAM, and a kernel gets what they leave of the SRF's port.
void Timeline::set_speeds() {
  boost::container::small_vector<Entry*, 8> moving;
  patterns_.clear();
  for (Entry* entry : running_) {
    if (entry->what.unit != Unit::generator || entry->what.cycles > nothing) continue;
    moving.push_back(entry);
    patterns_.push_back(entry->what.pattern);
  }
  const double port = machine_.peak_srf_words_per_cycle();
  for (Entry* entry : moving) entry->speed = 0;
  const std::vector<double>* speeds = nullptr;
  Gaps last_gaps;
  for (int side = -1; side <= 1 && !moving.empty(); ++side) {
    Gaps gaps;
    for (std::size_t number = 1; number < moving.size(); ++number)
      gaps.push_back(gap_between(*moving[0], *moving[number], number % 2 == 1 ? side : -side));
    if (speeds == nullptr || gaps != last_gaps) speeds = &model_.memory.speeds(patterns_, last_gaps = gaps);
    for (std::size_t number = 0; number < moving.size(); ++number)
      moving[number]->speed += 1 / (*speeds)[number] / 3;
  }
  double left = port;
  for (Entry* entry : moving) {
    entry->speed =
        std::min(1 / entry->speed, port / static_cast<double>(moving.size() + 1) / entry->what.port_words);
    left -= entry->speed * entry->what.port_words;
  }
  for (Entry* entry : running_) {
    if (entry->what.unit != Unit::clusters) continue;
    const double wanted = entry->what.words / (entry->what.cycles + entry->moved);
    entry->speed = std::min(1.0, left / std::max(wanted, nothing));
  }
  speeds_are_set_ = true;
}

/// Goes to the next event, and gives the time that has passed.
double Timeline::step(double at_most) {
  if (issuing_ == nullptr && may_be_ready_) pick();
  if (!speeds_are_set_) set_speeds();
  const auto is_moving = [](const Entry* each) {
    return each->what.unit == Unit::generator && each->what.cycles <= nothing;
  };
  double time = issuing_ != nullptr ? std::min(at_most, issue_left_) : at_most;
  double moving = 0;
  for (const Entry* each : running_) {
    time = std::min(time, (is_moving(each) ? each->what.words : each->what.cycles) / each->speed);
    moving += is_moving(each) ? 1 : 0;
  }
  total_ += time * (scoreboard_.empty() ? weight : scoreboard_.front()->weight);

  bool has_event = false;
  for (Entry* entry : running_) {
    const bool was_moving = is_moving(entry);
    if (was_moving) memory_total_ += time * entry->weight / moving;
    double& left = was_moving ? entry->what.words : entry->what.cycles;
    left = time >= left / entry->speed ? 0 : left - time * entry->speed;
    if (was_moving || entry->what.unit != Unit::generator) entry->moved += time * entry->speed;
    has_event = has_event || left <= nothing;
  }
  speeds_are_set_ = !has_event;
  issue_left_ -= time;
  if (issuing_ != nullptr && issue_left_ <= nothing) {
    issue();
  } else if (!has_event) {
    return time;
  }
  std::size_t kept = 0;
  for (Entry* entry : running_) {
    const Instruction& what = entry->what;
    if (what.cycles <= nothing && (what.unit != Unit::generator || what.words <= nothing)) {
      complete(entry);
    } else {
      running_[kept++] = entry;
    }
  }
  running_.resize(kept);
  return time;
}

}  // namespace sf95c::plan
