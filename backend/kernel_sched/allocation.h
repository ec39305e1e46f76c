#pragma once

// Gives the virtual registers of each file their numbers.

#include <functional>
#include <set>
#include <vector>

#include "backend/kernel_sched/block_code.h"

namespace sf95c::sched {

/// The registers of consecutive blocks on one line of positions, with each home appearing once.
struct LinkedRegisters {
  std::vector<VirtualRegister> registers;
  std::vector<std::vector<int>> index;  ///< For each block and register of it, its place in `registers`.
  std::vector<int> starts;              ///< Each block's first position, and then the number of positions.
};

/// A value's home is live from the block that makes it to the last that needs it.
LinkedRegisters link_registers(const Blocks& kernel, const std::vector<BlockCode>& codes);

struct Allocation {
  std::vector<int> numbers;  ///< For each virtual register.
  std::vector<int> used;     ///< For each file. It may be more than the file has.
  int excess = 0;            ///< Registers used that do not exist.
};

/// Best fit, homes before the others.
Allocation allocate(const std::vector<VirtualRegister>& registers, int positions, const Cluster& cluster);

/// What to do about an allocation that has an excess.
struct Shortage {
  std::set<Value> victims;  ///< Values and cells to take out of the LRFs.
  std::set<int> blocks;     ///< Where the files overflow.
  File file = 0;            ///< One that does.
};

/// What it costs to take a value or cell out of the LRFs, for each read; 0 if that cannot be done.
using SpillCost = std::function<int(Value)>;

/// At each position where a file overflows, picks the victims that free the most for the least.
Shortage explain_shortage(const LinkedRegisters& linked, const Allocation& allocation, const Cluster& cluster,
                          const SpillCost& spill_cost);

}  // namespace sf95c::sched
