#pragma once

// Iterative modulo scheduling (Rau, 1994), from the last operation to the first. As in communication
// scheduling (Mattson et al., 2000), placing an operation also reserves the bus and the write ports that
// bring its result to each user's files.
//
//   1. Take the deepest node that is not placed.
//   2. Find the times that its placed neighbours allow.
//   3. Give it the latest free one, on the unit where its operands cost the fewest registers.
//   4. If none is free, take the one that evicts the least; the evicted nodes wait their turn again.
//
// Straight code is list-scheduled by the same steps, with an interval so long that nothing wraps round.

#include <optional>
#include <vector>

#include "backend/kernel_sched/reservations.h"
#include "backend/kernel_sched/structure.h"

namespace sf95c::sched {

struct Problem {
  const DependenceGraph& graph;
  const Structure& structure;
  const Cluster& cluster;
  const Homes& homes;
  const std::vector<int>& taken;  ///< For each file, the registers that other blocks are expected to hold.
};

/// A placement for each node, the earliest at time 0; or nothing, if the search runs out of patience. Each
/// `attempt` searches differently.
std::optional<std::vector<Placement>> place_loop(const Problem& problem, int interval, int attempt);

/// `span` is the number of cycles that the busiest unit needs.
std::vector<Placement> place_straight(const Problem& problem, int span, int attempt);

}  // namespace sf95c::sched
