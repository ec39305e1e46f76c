#include "backend/kernel_sched/agenda.h"

#include <algorithm>

namespace sf95c::sched {
namespace {

/// A node that serves an earlier one, in the next iteration, counts as being where that one is.
void sort_by_source(std::vector<int>& deepest_first, const Structure& structure) {
  std::vector<int> rank(deepest_first.size());
  for (const int node : deepest_first) {
    rank[node] = node;
    for (const Edge& edge : structure.out_of[node]) {
      if (structure.depth[edge.to] > structure.depth[node]) rank[node] = std::min(rank[node], rank[edge.to]);
    }
  }
  std::ranges::stable_sort(deepest_first, std::greater(), [&](int node) { return rank[node]; });
}

/// As late as possible, with units to spare.
std::vector<int> latest_times(const DependenceGraph& graph, const Structure& structure,
                              const std::vector<int>& order, int interval) {
  std::vector<int> times(graph.size());
  for (int node = 0; node < graph.size(); ++node) times[node] = -graph.nodes[node].duration();
  for (bool changed = true; changed;) {
    changed = false;
    for (const int node : order) {
      for (const Edge& edge : structure.out_of[node]) {
        const int allowed = times[edge.to] - edge.weight(interval);
        changed |= allowed < times[node];
        times[node] = std::min(times[node], allowed);
      }
    }
  }
  return times;
}

/// A short chain from a result that a long chain needs early follows it closely, so as not to keep it alive.
void follow_shared_results(std::vector<int>& times, const DependenceGraph& graph, const Structure& structure,
                           int interval) {
  std::vector<int> pulled(graph.size(), -far);
  for (const int node : structure.by_depth) {
    for (const Source& source : graph.nodes[node].sources) {
      if (source.node == none || source.node == node || pulled[source.node] == -far) continue;
      const int ready = pulled[source.node] + graph.nodes[source.node].latency;
      pulled[node] = std::max(pulled[node], ready - source.distance * interval);
    }
    const auto is_other = [&](Use use) { return use.node != node; };
    if (std::ranges::count_if(graph.nodes[node].uses, is_other) > 1) pulled[node] = times[node];
    if (pulled[node] != -far) times[node] = pulled[node];
  }
}

}  // namespace

Agenda make_agenda(const DependenceGraph& graph, const Structure& structure, int span, int attempt) {
  Agenda agenda = {.order = {structure.by_depth.rbegin(), structure.by_depth.rend()},
                   .pace = std::vector<int>(graph.size(), far)};
  if (attempt % 2 == 1) sort_by_source(agenda.order, structure);
  agenda.targets = latest_times(graph, structure, agenda.order, span);
  if (graph.is_loop) follow_shared_results(agenda.targets, graph, structure, span);
  for (int index = 0; attempt % 4 == 1 && index < graph.size(); ++index) {
    const Node& node = graph.nodes[agenda.order[index]];
    // A node that ends no stay gains nothing by going early.
    if (std::ranges::any_of(node.sources, [](Source source) { return source.node != none; })) {
      agenda.pace[agenda.order[index]] = -node.duration() - index * span / graph.size();
    }
  }
  return agenda;
}

}  // namespace sf95c::sched
