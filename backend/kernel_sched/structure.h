#pragma once

// What the search for a schedule needs to know of a graph's shape, whatever the interval.

#include <vector>

#include "backend/kernel_sched/dependence_graph.h"

namespace sf95c::sched {

struct Structure {
  explicit Structure(const DependenceGraph& graph);

  std::vector<std::vector<Edge>> into;
  std::vector<std::vector<Edge>> out_of;

  /// Nodes of one component lie on a common cycle.
  std::vector<int> component;

  /// The longest chain of delays that leads to each node. It grows along every edge but those that close a
  /// cycle.
  std::vector<int> depth;
  std::vector<int> by_depth;  ///< The nodes, shallowest first.
};

}  // namespace sf95c::sched
