#include "backend/kernel_sched/structure.h"

#include <algorithm>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>
#include <numeric>

namespace sf95c::sched {
namespace {

std::vector<int> find_components(const DependenceGraph& graph) {
  std::vector<std::pair<int, int>> arcs;
  arcs.reserve(graph.edges.size());
  for (const Edge& edge : graph.edges) arcs.emplace_back(edge.from, edge.to);
  const boost::compressed_sparse_row_graph<> rows(boost::edges_are_unsorted_multi_pass, arcs.begin(),
                                                  arcs.end(), graph.size());
  std::vector<int> component(graph.size());
  boost::strong_components(
      rows, boost::make_iterator_property_map(component.begin(), get(boost::vertex_index, rows)));
  return component;
}

}  // namespace

Structure::Structure(const DependenceGraph& graph)
    : into(graph.size()),
      out_of(graph.size()),
      component(find_components(graph)),
      depth(graph.size()),
      by_depth(graph.size()) {
  for (const Edge& edge : graph.edges) {
    into[edge.to].push_back(edge);
    out_of[edge.from].push_back(edge);
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (int node = 0; node < graph.size(); ++node) {
      for (const Edge& edge : into[node]) {
        if (edge.distance > 0 && component[edge.from] == component[node]) continue;
        const int reached = depth[edge.from] + std::max(edge.delay, 1);
        changed |= reached > depth[node];
        depth[node] = std::max(depth[node], reached);
      }
    }
  }
  std::iota(by_depth.begin(), by_depth.end(), 0);
  std::ranges::stable_sort(by_depth, {}, [&](int node) { return depth[node]; });
}

}  // namespace sf95c::sched
