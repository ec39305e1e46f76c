#pragma once

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>
#include <vector>

#include "core/machine/dram_gaps.h"
#include "imagine_sim/dram_command.h"
#include "imagine_sim/statistics.h"

namespace sf95c::sim {

/// The banks behind one channel: which rows are open, and when each command is next legal.
class Sdram {
 public:
  using Kind = DramCommand::Kind;
  static constexpr std::int64_t no_page = -1;
  static constexpr int kind_count = static_cast<int>(Kind::refresh) + 1;
  static constexpr int most_banks = 64;  ///< As `memory.banks` allows.
  static constexpr int index(Kind kind) { return static_cast<int>(kind); }
  static constexpr Kind column(bool is_write) { return is_write ? Kind::write : Kind::read; }
  static constexpr bool is_column(Kind kind) { return kind == Kind::read || kind == Kind::write; }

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
  /// The same for one column of a row that has been accessed, at a single data rate and without a log.
  void access_again(bool is_write, DramCycles now) {
    ++accesses_[is_write];
    earliest_[index(column(!is_write))] = now + (is_write ? gaps_.write_to_read : gaps_.read_to_write);
    bus_free_ = now + 1;
  }
  void activate(int bank, std::int64_t page, DramCycles now) {
    banks_[bank].page = page;
    banks_[bank].is_unused = true;
    if (open_banks_++ == 0) open_cycles_ -= now;
    issue<Kind::activate>(bank, now);
    if (window_ > 0) narrow_window(now);
    ++activations_;
  }
  void precharge(int bank, DramCycles now) {
    issue<Kind::precharge>(bank, now);
    close(banks_[bank]);
    if (--open_banks_ == 0) open_cycles_ += now;
  }
  void precharge_all(DramCycles now);
  void refresh(DramCycles now) {
    issue<Kind::refresh>(0, now);
    ++refreshes_;
  }

  /// For refreshes that the fast engine passes over.
  void count_refreshes(std::int64_t count) { refreshes_ += count; }

  bool is_single_data_rate() const { return gaps_.is_single_data_rate; }
  bool is_logged() const { return log_ != nullptr; }

  /// All cycles before `now` have been simulated.
  void add_counters(DramCounters& counters, DramCycles now) const;

 private:
  using Times = std::array<DramCycles, kind_count>;
  enum class Scope : std::uint8_t { bank, group, channel };

  /// After `command`, `next` must wait so many cycles in the same bank, bank group or channel.
  struct Rule {
    Kind command;
    Kind next;
    Scope scope;
    int DramGaps::*gap;
  };

  static constexpr Rule rules[] = {
      {Kind::activate, Kind::read, Scope::bank, &DramGaps::activate_to_column},
      {Kind::activate, Kind::write, Scope::bank, &DramGaps::activate_to_column},
      {Kind::activate, Kind::precharge, Scope::bank, &DramGaps::activate_to_precharge},
      {Kind::activate, Kind::precharge_all, Scope::channel, &DramGaps::activate_to_precharge},
      {Kind::activate, Kind::activate, Scope::channel, &DramGaps::activate_to_activate},
      {Kind::precharge, Kind::activate, Scope::bank, &DramGaps::precharge_to_activate},
      {Kind::precharge, Kind::refresh, Scope::channel, &DramGaps::precharge_to_activate},
      {Kind::precharge_all, Kind::refresh, Scope::channel, &DramGaps::precharge_to_activate},
      {Kind::refresh, Kind::activate, Scope::channel, &DramGaps::refresh},
      {Kind::refresh, Kind::refresh, Scope::channel, &DramGaps::refresh},
      {Kind::read, Kind::write, Scope::channel, &DramGaps::read_to_write},
      {Kind::write, Kind::read, Scope::channel, &DramGaps::write_to_read},
      // At a single data rate the rest follow from one command a cycle.
      {Kind::read, Kind::read, Scope::channel, &DramGaps::column_to_column},
      {Kind::write, Kind::write, Scope::channel, &DramGaps::column_to_column},
      {Kind::read, Kind::read, Scope::group, &DramGaps::group_column_to_column},
      {Kind::write, Kind::write, Scope::group, &DramGaps::group_column_to_column},
      {Kind::write, Kind::read, Scope::group, &DramGaps::group_write_to_read},
      {Kind::read, Kind::precharge, Scope::bank, &DramGaps::read_to_precharge},
      {Kind::read, Kind::precharge_all, Scope::channel, &DramGaps::read_to_precharge},
      {Kind::write, Kind::precharge, Scope::bank, &DramGaps::write_to_precharge},
      {Kind::write, Kind::precharge_all, Scope::channel, &DramGaps::write_to_precharge},
      {Kind::activate, Kind::activate, Scope::group, &DramGaps::group_activate_to_activate},
  };
  static constexpr std::size_t single_rate_rules = 12;

  struct Bank {
    std::int64_t page = no_page;
    bool is_unused = false;  ///< No column access since the activation.
    Times earliest = {};
  };

  /// The command, in `count` cycles from `first`. The table is unrolled at compile time.
  template <Kind kind>
  void issue(int bank, DramCycles first, int count = 1) {
    const DramCycles last = first + count - 1;
    if (is_single_data_rate()) {
      apply_rules<kind>(bank, last, std::make_index_sequence<single_rate_rules>());
    } else {
      apply_rules<kind>(bank, last, std::make_index_sequence<std::size(rules)>());
    }
    bus_free_ = first + count;
    if (log_ != nullptr) record(kind, bank, first);
  }
  template <Kind kind, std::size_t... numbers>
  void apply_rules(int bank, DramCycles now, std::index_sequence<numbers...> /*all*/) {
    (apply_rule<kind, numbers>(bank, now), ...);
  }
  template <Kind kind, std::size_t number>
  void apply_rule(int bank, DramCycles now) {
    constexpr Rule rule = rules[number];
    if constexpr (rule.command == kind) {
      const auto hold = [&](Times& times) {
        times[index(rule.next)] = std::max(times[index(rule.next)], now + gaps_.*rule.gap);
      };
      if constexpr (rule.scope == Scope::group) {
        for (int each = bank % groups_; each < std::ssize(banks_); each += groups_)
          hold(banks_[each].earliest);
      } else {
        hold(rule.scope == Scope::bank ? banks_[bank].earliest : earliest_);
      }
    }
  }
  void narrow_window(DramCycles now);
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
  std::int64_t refreshes_ = 0;
  DramCycles open_cycles_ = 0;  ///< While a row is open, less the present time.
  DramLog* log_;
  int channel_;
  DramGaps gaps_;
  int groups_;
  int window_;                                  ///< tFAW.
  std::array<DramCycles, 4> window_ends_ = {};  ///< Of the last activates, by their numbers.
};

}  // namespace sf95c::sim
