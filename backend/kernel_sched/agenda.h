#pragma once

// The order in which one attempt takes the nodes, and the times that it aims for. The block ends at time 0.

#include <limits>
#include <vector>

#include "backend/kernel_sched/structure.h"

namespace sf95c::sched {

/// Beyond any time or cost, with room to add to it.
constexpr int far = std::numeric_limits<int>::max() / 4;

struct Agenda {
  std::vector<int> order;    ///< Users before the nodes that they use.
  std::vector<int> targets;  ///< For each node, its time if no user of it is placed.
  std::vector<int> pace;     ///< For each node, a time that it should not pass even if its users allow.
};

/// Even attempts go deepest first, which keeps the schedule short. Odd ones go in source order, which keeps
/// fewer values alive in a large graph, and every other one of those spreads the nodes evenly over `span`
/// cycles, so that no kind of unit runs ahead of the busiest.
Agenda make_agenda(const DependenceGraph& graph, const Structure& structure, int span, int attempt);

}  // namespace sf95c::sched
