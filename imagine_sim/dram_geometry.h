#pragma once

// How core cycles and byte addresses look to the DRAM.

#include <bit>

#include "core/isa/transfer.h"
#include "core/machine/divisor.h"
#include "core/machine/machine.h"
#include "imagine_sim/dram_command.h"

namespace sf95c::sim {

/// Both clocks start together. A DRAM cycle is simulated in the core cycle in which it begins.
class Clocks {
 public:
  explicit Clocks(const Machine& machine) : core_(machine.clock_mhz), dram_(machine.memory.clock_mhz) {}

  /// The first DRAM cycle that begins no earlier than the core cycle, and the other way round.
  DramCycles to_dram(Cycles cycle) const { return core_.quotient_up(cycle * dram_.value()); }
  Cycles to_core(DramCycles cycle) const { return dram_.quotient_up(cycle * core_.value()); }

  /// Whether the DRAM cycle begins no later than the core cycle.
  bool has_begun(DramCycles cycle, Cycles now) const { return cycle * core_.value() <= now * dram_.value(); }

 private:
  Divisor core_;
  Divisor dram_;
};

struct DramLocation {
  std::int64_t word = 0;        ///< The word address.
  std::int64_t page = 0;        ///< One row of one bank: row * banks + bank.
  std::int64_t page_start = 0;  ///< The first word address of that page, in any channel.
  int channel = 0;
  int bank = 0;
};

/// Word addresses split, low digits first, into channel, column, bank and row.
class AddressMap {
 public:
  explicit AddressMap(const Machine& machine)
      : word_shift_(std::countr_zero(static_cast<unsigned>(machine.word_bytes()))),
        channels_(machine.memory.channels),
        page_words_(std::int64_t{machine.memory.channels} * machine.memory.columns),
        banks_(machine.memory.banks) {}

  /// Most addresses lie in the page of the one before, which saves two divisions.
  void move(DramLocation& location, isa::Address address) const {
    location.word = address >> word_shift_;
    location.channel = static_cast<int>(channels_.remainder(location.word));
    const auto offset = static_cast<std::uint64_t>(location.word - location.page_start);
    if (offset < static_cast<std::uint64_t>(page_words_.value())) return;
    location.page = page_words_.quotient(location.word);
    location.page_start = location.page * page_words_.value();
    location.bank = static_cast<int>(banks_.remainder(location.page));
  }

 private:
  int word_shift_;
  Divisor channels_;
  Divisor page_words_;  ///< Over all channels.
  Divisor banks_;
};

}  // namespace sf95c::sim
