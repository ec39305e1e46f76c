#pragma once

// A kernel in single-assignment form, cut into blocks at the boundaries of its loops.

#include <vector>

#include "core/isa/kernel_graph.h"

namespace sf95c::sched {

using isa::Action;
using isa::no_value;
using isa::Value;

constexpr int none = -1;

/// A loop carries a variable in a *cell*, which is numbered like a value. The block before the loop and the
/// loop's last block *put* a value into the cell; the loop's first block and the block after it *get* one.
struct Step : isa::KernelOp {
  Value cell = no_value;
  int spill_slot = none;  ///< Of a scratchpad access that the scheduler added.

  bool operator==(const Step&) const = default;

  bool is_get() const { return cell != no_value && result != no_value; }
  bool is_put() const { return cell != no_value && result == no_value; }

  /// Whether it can be made anywhere, from nothing.
  bool is_free() const {
    return action == Action::constant || action == Action::argument || action == Action::cluster_number;
  }
};

using Block = std::vector<Step>;

/// The blocks [first, last]. There is always a block before it and one after it, though perhaps empty.
struct Loop {
  isa::TripCount trips;
  int first = 0;
  int last = 0;

  bool is_innermost() const { return first == last; }
  bool contains(int block) const { return first <= block && block <= last; }
};

struct Blocks {
  std::vector<isa::KernelStream> streams;
  std::vector<Block> blocks;
  std::vector<Loop> loops;  ///< An outer loop comes before its inner ones.
  int value_count = 0;

  int size() const { return static_cast<int>(blocks.size()); }

  bool is_pipelined(int block) const {
    for (const Loop& loop : loops) {
      if (loop.is_innermost() && loop.first == block) return true;
    }
    return false;
  }

  /// The last block of the outermost loop that repeats `used` but not `made`, if there is one. What the one
  /// makes for the other must be kept that long.
  int last_needed(int made, int used) const {
    for (const Loop& loop : loops) {
      if (loop.contains(used) && !loop.contains(made)) return loop.last;
    }
    return none;
  }

  /// For each value, the step that makes it; null for a cell.
  std::vector<const Step*> definitions() const {
    std::vector<const Step*> steps(value_count);
    for (const Block& block : blocks) {
      for (const Step& step : block) {
        if (step.result != no_value) steps[step.result] = &step;
      }
    }
    return steps;
  }
};

}  // namespace sf95c::sched
