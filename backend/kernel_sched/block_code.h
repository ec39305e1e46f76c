#pragma once

// A scheduled block as VLIW words whose registers have files, but no numbers yet.

#include <optional>
#include <vector>

#include "backend/kernel_sched/bounds.h"
#include "backend/kernel_sched/reservations.h"
#include "core/isa/microcode.h"

namespace sf95c::sched {

/// The positions [first, last]. A position is a word, or the end of a block.
struct Span {
  int first = 0;
  int last = 0;
};

struct VirtualRegister {
  File file = 0;
  Value holds = no_value;  ///< The value or cell whose spilling would free it, if any.
  bool is_home = false;    ///< Other blocks know it, by `holds` and `file`.
  int loop_reads = 0;      ///< In one iteration of a pipelined loop.
  std::vector<Span> live;
};

struct BlockCode {
  std::vector<isa::MicroWord> words;  ///< A register's number is its index in `registers`.
  std::vector<VirtualRegister> registers;

  // Of a pipelined loop.
  int interval = 0;
  int stages = 1;
  IntervalBound bound;     ///< Of the graph that was scheduled, spills and all.
  int drain = 0;           ///< Empty words that must follow, for the last results to land.
  std::vector<Home> kept;  ///< Where the block after it finds each cell.

  int length() const { return static_cast<int>(words.size()); }
  int footprint() const { return length() + drain; }  ///< In the control store.
  int positions() const { return length() + 1; }
};

BlockCode straight_code(const DependenceGraph& graph, const std::vector<Placement>& placements,
                        const Cluster& cluster);

/// Unrolls the loop until no result is overwritten before its last use (modulo variable expansion). Gives
/// nothing if some value that is read after the loop finds no write port.
std::optional<BlockCode> loop_code(const DependenceGraph& graph, const std::vector<Placement>& placements,
                                   const Cluster& cluster, int interval);

}  // namespace sf95c::sched
