#pragma once

// Copies that pass a result on to some of its users. They cost issue slots, and buy a second cycle in which
// to find write ports, or let a value wait in one file instead of several.

#include <vector>

#include "backend/kernel_sched/reservations.h"

namespace sf95c::sched {

/// Relays up to `count` of the results with the most users. Returns whether there were any.
bool relay_wide_results(DependenceGraph& graph, const Cluster& cluster, int count);

/// Relays up to `count` of the results that wait longest between two uses, as they are placed.
bool relay_long_results(DependenceGraph& graph, const Cluster& cluster,
                        const std::vector<Placement>& placements, int interval, int count);

}  // namespace sf95c::sched
