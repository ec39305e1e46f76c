#pragma once

// Lower bounds on the interval of a dependence graph.

#include "backend/kernel_sched/bounds.h"
#include "backend/kernel_sched/dependence_graph.h"

namespace sf95c::sched {

/// The cycles that the busiest kind of unit, port or stream needs for one pass through the graph.
IntervalBound resource_bound(const DependenceGraph& graph, const Blocks& kernel, const Cluster& cluster);

/// The larger of the resource bound and the bound from the graph's cycles.
IntervalBound interval_bound(const DependenceGraph& graph, const Blocks& kernel, const Cluster& cluster);

struct BoundedGraph {
  DependenceGraph graph;
  IntervalBound bound;
};

/// The graph of an innermost loop, with its writes folded or copied, whichever allows the shorter interval.
BoundedGraph loop_graph(const Blocks& kernel, int block, const Cluster& cluster, GraphStyle style);

/// `bound_kernel`, after instruction selection.
KernelBounds bound_blocks(const Blocks& kernel, const Cluster& cluster);

}  // namespace sf95c::sched
