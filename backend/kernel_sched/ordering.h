#pragma once

// The edges of a dependence graph that carry no value.

#include <utility>
#include <vector>

#include "backend/kernel_sched/dependence_graph.h"

namespace sf95c::sched {

/// Keeps the order of each stream's words. An output may lie over an input in the SRF, so a write also stays
/// behind the reads that precede it, which `reads_before_write` lists as pairs of nodes.
void order_streams(DependenceGraph& graph, const std::vector<std::pair<int, int>>& reads_before_write);

/// Orders each write with the accesses that may touch its word.
void order_scratchpad(DependenceGraph& graph, const std::vector<const Step*>& definitions);

/// The last result for a microcontroller register wins.
void order_results(DependenceGraph& graph);

/// Lets no node issue before those `window` or more places ahead of it, which bounds the values alive.
void order_within_window(DependenceGraph& graph, int window);

}  // namespace sf95c::sched
