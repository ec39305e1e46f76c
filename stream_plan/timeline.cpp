#include "stream_plan/timeline.h"

#include <algorithm>
#include <cmath>

namespace sf95c::plan {
namespace {

using Instruction = Timeline::Instruction;
using Unit = Timeline::Unit;

/// What is left of a duration after rounding.
constexpr double nothing = 1e-6;

bool share(const std::vector<int>& a, const std::vector<int>& b) {
  return std::ranges::find_first_of(a, b) != a.end();
}

bool must_complete_first(const Instruction& earlier, const Instruction& later) {
  if (later.beat > 0 && (earlier.unit == Unit::clusters || (earlier.beat > 0 && earlier.beat < later.beat)))
    return true;
  for (const Timeline::Words& a : earlier.srf) {
    for (const Timeline::Words& b : later.srf) {
      if (a.begin < b.end && b.begin < a.end && (a.are_written || b.are_written)) return true;
    }
  }
  return share(earlier.writes, later.reads) || share(earlier.writes, later.writes) ||
         std::ranges::count(later.awaited, earlier.tag) > 0;
}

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
  while (std::ranges::any_of(scoreboard_, is_in_the_way)) wait();
}

void Timeline::send(Instruction instruction) {
  while (std::ssize(scoreboard_) >= machine_.controller.scoreboard) wait();
  work(machine_.host.cycles_per_instruction);
  Entry entry{std::move(instruction), weight, host_total_, sent_++};
  for (const Entry& earlier : scoreboard_) {
    if (must_complete_first(earlier.what, entry.what)) {
      entry.after.push_back(earlier.serial);
    } else if (!earlier.is_issued && (share(earlier.what.reads, entry.what.writes) ||
                                      (entry.what.keeps_order && earlier.what.tag == entry.what.tag))) {
      entry.after_issue.push_back(earlier.serial);
    }
  }
  scoreboard_.push_back(std::move(entry));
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
    return std::ranges::count_if(scoreboard_,
                                 [&](const Entry& each) { return each.is_issued && each.what.unit == unit; });
  };
  const bool has_generator = running(Unit::generator) < machine_.memory.address_generators;
  const bool has_clusters = running(Unit::clusters) == 0;
  for (const Entry& entry : scoreboard_) {
    const bool has_unit = entry.what.unit == Unit::generator
                              ? has_generator
                              : entry.what.unit == Unit::controller || has_clusters;
    if (entry.is_issued || !has_unit || !entry.after.empty() || !entry.after_issue.empty()) continue;
    issuing_ = entry.serial;
    issue_left_ = machine_.controller.issue_cycles;
    return;
  }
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
  if (!a.address || !b.address ||
      std::abs(drift) > static_cast<double>(page_words(machine_) * machine_.memory.banks))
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
  const std::int64_t far = std::int64_t{machine_.memory.banks} * machine_.memory.rows;
  return gap + (far + model_.placement.banks.at(b.array) - model_.placement.banks.at(a.array)) *
                   page_words(machine_);
}

/// The transfers share the DRAM, and a kernel gets what they leave of the SRF's port.
void Timeline::set_speeds() {
  std::vector<Entry*> moving;
  std::vector<AccessPattern> patterns;
  for (Entry& entry : scoreboard_) {
    if (!entry.is_issued || entry.what.unit != Unit::generator || entry.what.cycles > nothing) continue;
    moving.push_back(&entry);
    patterns.push_back(entry.what.pattern);
  }
  const double port = machine_.peak_srf_words_per_cycle();
  for (Entry* entry : moving) entry->speed = 0;
  for (int side = -1; side <= 1 && !moving.empty(); ++side) {
    Gaps gaps;
    for (std::size_t number = 1; number < moving.size(); ++number)
      gaps.push_back(gap_between(*moving[0], *moving[number], number % 2 == 1 ? side : -side));
    const std::vector<double>& speeds = model_.memory.speeds(patterns, gaps);
    for (std::size_t number = 0; number < moving.size(); ++number)
      moving[number]->speed += 1 / speeds[number] / 3;
  }
  double left = port;
  for (Entry* entry : moving) {
    entry->speed = std::min(1 / entry->speed, port / static_cast<double>(moving.size() + 1));
    left -= entry->speed;
  }
  for (Entry& entry : scoreboard_) {
    if (entry.what.unit != Unit::clusters || !entry.is_issued) continue;
    const double wanted = entry.what.words / (entry.what.cycles + entry.moved);
    entry.speed = std::min(1.0, left / std::max(wanted, nothing));
  }
  speeds_are_set_ = true;
}

/// Goes to the next event, and gives the time that has passed.
double Timeline::step(double at_most) {
  if (issuing_ < 0) pick();
  if (!speeds_are_set_) set_speeds();
  const auto has_cycles = [](const Entry& each) {
    return each.what.unit != Unit::generator || each.what.cycles > nothing;
  };
  double time = issuing_ >= 0 ? std::min(at_most, issue_left_) : at_most;
  for (const Entry& each : scoreboard_) {
    if (each.is_issued)
      time = std::min(time, (has_cycles(each) ? each.what.cycles : each.what.words) / each.speed);
  }
  total_ += time * (scoreboard_.empty() ? weight : scoreboard_.front().weight);

  const auto is_moving = [&](const Entry& each) { return each.is_issued && !has_cycles(each); };
  const auto moving = static_cast<double>(std::ranges::count_if(scoreboard_, is_moving));
  for (const Entry& each : scoreboard_) memory_total_ += is_moving(each) ? time * each.weight / moving : 0;

  issue_left_ -= time;
  std::vector<std::int64_t> complete;
  for (Entry& entry : scoreboard_) {
    Instruction& what = entry.what;
    if (entry.is_issued) {
      const bool was_starting = what.unit == Unit::generator && has_cycles(entry);
      double& left = has_cycles(entry) ? what.cycles : what.words;
      left = time >= left / entry.speed ? 0 : left - time * entry.speed;
      entry.moved += was_starting ? 0 : time * entry.speed;
      speeds_are_set_ = speeds_are_set_ && left > nothing;
    } else if (entry.serial == issuing_ && issue_left_ <= nothing) {
      entry.is_issued = true;
      speeds_are_set_ = speeds_are_set_ && what.unit == Unit::controller;
      for (Entry& other : scoreboard_) std::erase(other.after_issue, entry.serial);
      issuing_ = -1;
    }
    if (entry.is_issued && what.cycles <= nothing && (what.unit != Unit::generator || what.words <= nothing))
      complete.push_back(entry.serial);
  }
  for (const std::int64_t serial : complete) {
    if (scoreboard_.front().serial == serial) total_ = std::max(total_, scoreboard_.front().sent_at);
    scoreboard_.erase(std::ranges::find(scoreboard_, serial, &Entry::serial));
    for (Entry& other : scoreboard_) std::erase(other.after, serial);
  }
  return time;
}

}  // namespace sf95c::plan
