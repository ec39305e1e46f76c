#pragma once

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>
#include <vector>

#include "core/machine/machine.h"
#include "imagine_sim/dram_command.h"
#include "imagine_sim/statistics.h"

namespace sf95c::sim {

/// The banks behind one channel: which rows are open, and when each command is next legal.
class Sdram {
 public:
  using Kind = DramCommand::Kind;
  static constexpr std::int64_t no_page = -1;
  static constexpr int kind_count = static_cast<int>(Kind::refresh) + 1;
  static constexpr int index(Kind kind) { return static_cast<int>(kind); }

  Sdram(const Machine::Memory& memory, int channel, DramLog* log);

  std::int64_t open_page(int bank) const { return banks_[bank].page; }
  int open_banks() const { return open_banks_; }

  /// The first cycle in which the command bus is free.
  DramCycles bus_free() const { return bus_free_; }

  /// When the timing table allows the command in some bank, or in this one. The command bus is left out.
  DramCycles earliest(Kind kind) const { return earliest_[index(kind)]; }
  DramCycles earliest(Kind kind, int bank) const {
    return std::max(earliest(kind), banks_[bank].earliest[index(kind)]);
  }

  /// Reads or writes columns of the bank's open row, one a cycle.
  void access(bool is_write, int bank, DramCycles now, int columns = 1) {
    accesses_[is_write] += columns;
    banks_[bank].is_unused = false;
    is_write ? issue<Kind::write>(bank, now, columns) : issue<Kind::read>(bank, now, columns);
  }
  void activate(int bank, std::int64_t page, DramCycles now) {
    banks_[bank].page = page;
    banks_[bank].is_unused = true;
    ++open_banks_;
    ++activations_;
    issue<Kind::activate>(bank, now);
  }
  void precharge(int bank, DramCycles now) {
    issue<Kind::precharge>(bank, now);
    close(banks_[bank]);
    --open_banks_;
  }
  void precharge_all(DramCycles now);
  void refresh(DramCycles now) { issue<Kind::refresh>(0, now); }

  bool is_logged() const { return log_ != nullptr; }
  void add_counters(DramCounters& counters) const;

 private:
  using Memory = Machine::Memory;
  using Times = std::array<DramCycles, kind_count>;
  enum class Scope : std::uint8_t { bank, channel };

  /// After `command`, `next` must wait `delay` + `extra` cycles in the same bank or anywhere in the channel.
  struct Rule {
    Kind command;
    Kind next;
    Scope scope;
    int Memory::*delay;
    int extra;
  };

  static constexpr Rule rules[] = {
      {Kind::activate, Kind::read, Scope::bank, &Memory::t_rcd, 0},
      {Kind::activate, Kind::write, Scope::bank, &Memory::t_rcd, 0},
      {Kind::activate, Kind::precharge, Scope::bank, &Memory::t_ras, 0},
      {Kind::activate, Kind::precharge_all, Scope::channel, &Memory::t_ras, 0},
      {Kind::activate, Kind::activate, Scope::channel, &Memory::t_rrd, 0},
      {Kind::precharge, Kind::activate, Scope::bank, &Memory::t_rp, 0},
      {Kind::precharge, Kind::refresh, Scope::channel, &Memory::t_rp, 0},
      {Kind::precharge_all, Kind::refresh, Scope::channel, &Memory::t_rp, 0},
      {Kind::refresh, Kind::activate, Scope::channel, &Memory::refresh_cycles, 0},
      {Kind::refresh, Kind::refresh, Scope::channel, &Memory::refresh_cycles, 0},
      // Reads and writes use the data bus equally long after their commands, for one cycle.
      {Kind::read, Kind::write, Scope::channel, &Memory::turnaround, 1},
      {Kind::write, Kind::read, Scope::channel, &Memory::turnaround, 1},
  };

  struct Bank {
    std::int64_t page = no_page;
    bool is_unused = false;  ///< No column access since the activation.
    Times earliest = {};
  };

  /// The command, in `count` cycles from `first`. The table is unrolled at compile time.
  template <Kind kind>
  void issue(int bank, DramCycles first, int count = 1) {
    apply_rules<kind>(banks_[bank], first + count - 1, std::make_index_sequence<std::size(rules)>());
    bus_free_ = first + count;
    if (log_ != nullptr) record(kind, bank, first);
  }
  template <Kind kind, std::size_t... numbers>
  void apply_rules(Bank& bank, DramCycles now, std::index_sequence<numbers...> /*all*/) {
    (apply_rule<kind, numbers>(bank, now), ...);
  }
  template <Kind kind, std::size_t number>
  void apply_rule(Bank& bank, DramCycles now) {
    constexpr Rule rule = rules[number];
    if constexpr (rule.command == kind) {
      DramCycles& time = (rule.scope == Scope::bank ? bank.earliest : earliest_)[index(rule.next)];
      time = std::max(time, now + memory_.*rule.delay + rule.extra);
    }
  }
  void close(Bank& bank) {
    bank.page = no_page;
    wasted_activations_ += std::exchange(bank.is_unused, false);
  }
  void record(Kind kind, int bank, DramCycles first);

  std::vector<Bank> banks_;
  Times earliest_ = {};
  DramCycles bus_free_ = 0;
  int open_banks_ = 0;

  std::array<std::int64_t, 2> accesses_ = {};  ///< Reads, writes.
  std::int64_t activations_ = 0;
  std::int64_t wasted_activations_ = 0;  ///< Closed again before any access.
  DramLog* log_;
  int channel_;
  Memory memory_;
};

}  // namespace sf95c::sim
