#pragma once

// What can be said of a kernel without scheduling it, for passes that weigh many candidates.

#include <string>
#include <vector>

#include "core/isa/kernel_graph.h"
#include "core/machine/machine.h"

namespace sf95c::sched {

struct IntervalBound {
  int interval = 0;
  std::string cause;  ///< Such as "adders", "scratchpad", "stream a" or "recurrence".
  int depth = 0;      ///< The cycles of the longest chain of operations in one iteration.
};

struct KernelBounds {
  /// For each innermost loop of the graph, in order. The interval is 0 if the loop has nothing to do.
  std::vector<IntervalBound> loops;

  /// The microcode has at least this many words.
  int words = 0;

  /// Values that one innermost loop holds from start to end: its invariants and what it carries. Those beyond
  /// `registers` are certain to be spilled or made again, which lengthens the interval.
  int resident_values = 0;
  int registers = 0;  ///< In the files of the adders and multipliers.

  /// If not empty, the misfit that `schedule_kernel` would find; the other members then mean nothing.
  std::string misfit;
  std::string lacks;  ///< As in `Scheduled`.
};

KernelBounds bound_kernel(const isa::KernelGraph& graph, const Machine& machine);

}  // namespace sf95c::sched
