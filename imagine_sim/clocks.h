#pragma once

// How core cycles look to the DRAM.

#include <algorithm>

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

  /// The last DRAM cycle that begins no later than the core cycle, or the first of all.
  DramCycles last_begun(Cycles cycle) const {
    return core_.quotient(std::max<Cycles>(cycle, 0) * dram_.value());
  }

  /// Whether the DRAM cycle begins no later than the core cycle.
  bool has_begun(DramCycles cycle, Cycles now) const { return cycle * core_.value() <= now * dram_.value(); }

 private:
  Divisor core_;
  Divisor dram_;
};

}  // namespace sf95c::sim
