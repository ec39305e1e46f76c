#include "backend/kernel_sched/allocation.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace sf95c::sched {
namespace {

int block_at(const std::vector<int>& starts, int position) {
  return static_cast<int>(std::ranges::upper_bound(starts, position) - starts.begin()) - 1;
}

bool is_live_at(const VirtualRegister& candidate, int position) {
  return std::ranges::any_of(candidate.live,
                             [&](Span span) { return span.first <= position && position <= span.last; });
}

/// The positions at which one register is in use, as spans in order of their starts.
class Occupancy {
 public:
  /// The idle positions that would follow the candidate's spans; `none` if there is no room for them.
  int slack(const VirtualRegister& candidate, int positions) const {
    int idle = 0;
    for (const Span span : candidate.live) {
      const auto next = std::ranges::lower_bound(busy_, span.first, {}, &Span::last);
      if (next != busy_.end() && next->first <= span.last) return none;
      idle += (next == busy_.end() ? positions : next->first) - span.last - 1;
    }
    return idle;
  }

  void add(const VirtualRegister& added) {
    for (Span span : added.live) {
      const auto from = std::ranges::lower_bound(busy_, span.first, {}, &Span::last);
      const auto to = std::ranges::upper_bound(busy_, span.last, {}, &Span::first);
      if (from != to) span = {std::min(span.first, from->first), std::max(span.last, to[-1].last)};
      busy_.insert(busy_.erase(from, to), span);
    }
  }

 private:
  std::vector<Span> busy_;
};

/// Relieves one file.
class Relief {
 public:
  Relief(const LinkedRegisters& linked, File file, const SpillCost& spill_cost, Shortage& shortage)
      : linked_(linked), spill_cost_(spill_cost), shortage_(shortage), live_(linked.starts.back()) {
    for (const VirtualRegister& candidate : linked.registers) {
      if (candidate.file != file) continue;
      holders_[candidate.holds].push_back(&candidate);
      count(candidate, 1);
    }
  }

  void reduce_to(int capacity) {
    // Best fit may fail though no position has too many; one fewer at the peak then makes room.
    const int allowed = std::min(capacity, std::ranges::max(live_) - 1);
    for (const Value victim : shortage_.victims) remove(victim);
    for (auto peak = std::ranges::max_element(live_); *peak > allowed;
         peak = std::ranges::max_element(live_)) {
      const int position = static_cast<int>(peak - live_.begin());
      shortage_.blocks.insert(block_at(linked_.starts, position));
      const Value victim = best_victim(position);
      if (victim == no_value) {
        *peak = 0;
      } else {
        shortage_.victims.insert(victim);
        remove(victim);
      }
    }
  }

 private:
  void count(const VirtualRegister& counted, int change) {
    int done = none;
    std::vector<Span> spans = counted.live;
    std::ranges::sort(spans, {}, &Span::first);
    for (const Span span : spans) {
      for (int position = std::max(span.first, done + 1); position <= span.last; ++position) {
        live_[position] += change;
      }
      done = std::max(done, span.last);
    }
  }

  void remove(Value victim) {
    for (const VirtualRegister* freed : holders_[victim]) count(*freed, -1);
    holders_.erase(victim);
  }

  Value best_victim(int position) const {
    Value best = no_value;
    double best_gain = 0;
    for (const auto& [value, registers] : holders_) {
      const auto is_there = [&](const VirtualRegister* each) { return is_live_at(*each, position); };
      if (value == no_value || std::ranges::none_of(registers, is_there)) continue;
      const int cost = spill_cost_(value);
      if (cost == 0) continue;
      double freed = 0;
      for (const VirtualRegister* each : registers) {
        for (const Span span : each->live) freed += span.last - span.first + 1;
      }
      const double gain = freed / (cost * (1 + 4 * registers.front()->loop_reads));
      if (gain > best_gain) std::tie(best, best_gain) = std::pair(value, gain);
    }
    return best;
  }

  const LinkedRegisters& linked_;
  const SpillCost& spill_cost_;
  Shortage& shortage_;
  std::vector<int> live_;
  std::map<Value, std::vector<const VirtualRegister*>> holders_;
};

}  // namespace

LinkedRegisters link_registers(const Blocks& kernel, const std::vector<BlockCode>& codes) {
  LinkedRegisters linked = {.starts = {0}};
  std::map<std::pair<Value, File>, int> homes;
  for (const BlockCode& code : codes) {
    const int start = linked.starts.back();
    linked.starts.push_back(start + code.positions());
    linked.index.emplace_back();
    for (const VirtualRegister& local : code.registers) {
      const int fresh = static_cast<int>(linked.registers.size());
      const int index =
          local.is_home ? homes.try_emplace({local.holds, local.file}, fresh).first->second : fresh;
      if (index == fresh) linked.registers.push_back({local.file, local.holds, local.is_home});
      VirtualRegister& whole = linked.registers[index];
      whole.loop_reads += local.loop_reads;
      for (const Span span : local.live) whole.live.push_back({start + span.first, start + span.last});
      linked.index.back().push_back(index);
    }
  }
  const std::vector<const Step*> definitions = kernel.definitions();
  for (VirtualRegister& home : linked.registers) {
    if (!home.is_home || definitions[home.holds] == nullptr) continue;  // a cell's blocks are adjacent
    Span whole = {home.live.front().first, home.live.back().last};
    const int used = block_at(linked.starts, whole.last);
    const int made = block_at(linked.starts, whole.first);
    const int needed = kernel.last_needed(made, used);
    if (needed != none) whole.last = linked.starts[needed + 1] - 1;
    home.live = {whole};
  }
  return linked;
}

Allocation allocate(const std::vector<VirtualRegister>& registers, int positions, const Cluster& cluster) {
  std::vector<std::tuple<bool, int, int>> order;
  order.reserve(registers.size());
  for (const VirtualRegister& each : registers) {
    order.emplace_back(!each.is_home, std::ranges::min(each.live, {}, &Span::first).first, std::ssize(order));
  }
  std::ranges::sort(order);

  Allocation allocation = {std::vector<int>(registers.size())};
  std::vector<std::vector<Occupancy>> files(cluster.file_count());
  for (const auto& [is_local, start, index] : order) {
    std::vector<Occupancy>& file = files[registers[index].file];
    std::size_t best = file.size();
    int least = none;
    for (std::size_t number = 0; number < file.size() && least != 0; ++number) {
      const int slack = file[number].slack(registers[index], positions);
      if (slack != none && (least == none || slack < least)) std::tie(best, least) = std::pair(number, slack);
    }
    if (best == file.size()) file.emplace_back();
    file[best].add(registers[index]);
    allocation.numbers[index] = static_cast<int>(best);
  }
  for (File file = 0; file < cluster.file_count(); ++file) {
    allocation.used.push_back(static_cast<int>(files[file].size()));
    allocation.excess += std::max(0, allocation.used[file] - cluster.capacity(file));
  }
  return allocation;
}

Shortage explain_shortage(const LinkedRegisters& linked, const Allocation& allocation, const Cluster& cluster,
                          const SpillCost& spill_cost) {
  Shortage shortage;
  for (File file = 0; file < cluster.file_count(); ++file) {
    if (allocation.used[file] <= cluster.capacity(file)) continue;
    shortage.file = file;
    Relief(linked, file, spill_cost, shortage).reduce_to(cluster.capacity(file));
  }
  return shortage;
}

}  // namespace sf95c::sched
