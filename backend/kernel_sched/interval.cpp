#include "backend/kernel_sched/interval.h"

#include <algorithm>
#include <map>

namespace sf95c::sched {
namespace {

using isa::UnitKind;

int divide_up(int dividend, int divisor) {
  return dividend == 0 ? 0 : (dividend + divisor - 1) / divisor;
}

/// A read and a write share the index file's port only if they use the same register.
int scratchpad_cycles(const DependenceGraph& graph) {
  std::array<int, 2> all = {};
  std::map<std::pair<int, Value>, std::array<int, 2>> by_index;
  for (const Node& node : graph.nodes) {
    const bool writes = node.step.action == Action::scratch_write;
    if (!writes && node.step.action != Action::scratch_read) continue;
    ++all[writes];
    const Source index = node.sources[0];
    if (index.exists()) ++by_index[{index.node, index.outside}][writes];
  }
  int indexed = 0;
  for (const auto& [index, counts] : by_index) indexed += std::max(counts[0], counts[1]);
  return std::max({all[0], all[1], indexed});
}

/// If some units issue in every cycle of the interval, their buses must be driven in every cycle too. The two
/// sets of cycles have the same sum, so the latencies must add up to whole intervals.
bool buses_collide(const DependenceGraph& graph, const Cluster& cluster, int interval, UnitKind first,
                   UnitKind last) {
  int slots = cluster.count_of(first) + (first == last ? 0 : cluster.count_of(last));
  slots *= interval;
  int latencies = 0;
  for (const Node& node : graph.nodes) {
    if (cluster.unit(node.units.front()).kind < first || cluster.unit(node.units.back()).kind > last)
      continue;
    --slots;
    latencies += node.latency;
  }
  return slots == 0 && latencies > 0 && latencies % interval != 0;
}

bool has_cycle(const std::vector<int>& parents) {
  std::vector<int> visitor(parents.size(), none);
  for (int start = 0; start < std::ssize(parents); ++start) {
    int node = start;
    for (; node != none && visitor[node] == none; node = parents[node]) visitor[node] = start;
    if (node != none && visitor[node] == start) return true;
  }
  return false;
}

/// Whether no cycle of the graph needs more time than the iterations that it spans (Bellman and Ford). Either
/// the times settle, or the edges that last raised them close such a cycle.
bool cycles_fit(const DependenceGraph& graph, int interval) {
  std::vector<Edge> edges = graph.edges;
  std::ranges::stable_sort(edges, {}, &Edge::from);
  std::vector<std::int64_t> time(graph.size());
  std::vector<int> parents(graph.size(), none);
  while (!has_cycle(parents)) {
    bool changed = false;
    for (const Edge& edge : edges) {
      if (time[edge.to] >= time[edge.from] + edge.weight(interval)) continue;
      time[edge.to] = time[edge.from] + edge.weight(interval);
      parents[edge.to] = edge.from;
      changed = true;
    }
    if (!changed) return true;
  }
  return false;
}

}  // namespace

IntervalBound resource_bound(const DependenceGraph& graph, const Blocks& kernel, const Cluster& cluster) {
  std::map<UnitKind, int> only;  // nodes that no other kind of unit can take
  int either = 0;
  int conditional = 0;
  std::vector<int> words(kernel.streams.size());
  for (const Node& node : graph.nodes) {
    const UnitKind kind = cluster.unit(node.units.front()).kind;
    ++(kind == cluster.unit(node.units.back()).kind ? only[kind] : either);
    if (isa::is_conditional(node.step.action)) ++conditional;
    if (node.step.action == Action::read || node.step.action == Action::read_at)
      ++words.at(node.step.immediate);
    if (node.output_stream != none) ++words.at(node.output_stream);
  }

  IntervalBound bound;
  const auto raise = [&](int interval, const std::string& cause) {
    if (interval > bound.interval) bound = {interval, cause};
  };
  const auto turns = [&](UnitKind kind) { return divide_up(only[kind], cluster.count_of(kind)); };
  raise(turns(UnitKind::adder), "adders");
  raise(turns(UnitKind::multiplier), "multipliers");
  raise(divide_up(only[UnitKind::adder] + only[UnitKind::multiplier] + either,
                  cluster.count_of(UnitKind::adder) + cluster.count_of(UnitKind::multiplier)),
        "adders and multipliers");
  raise(turns(UnitKind::divider) * cluster.machine().latency.divide_interval, "dividers");
  raise(divide_up(only[UnitKind::comm] + conditional, cluster.count_of(UnitKind::comm)), "communication");
  raise(scratchpad_cycles(graph) + conditional, "scratchpad");
  for (std::size_t stream = 0; stream < words.size(); ++stream) {
    raise(words[stream], "stream " + kernel.streams[stream].name);
  }
  return bound;
}

IntervalBound interval_bound(const DependenceGraph& graph, const Blocks& kernel, const Cluster& cluster) {
  IntervalBound bound = resource_bound(graph, kernel, cluster);
  const auto collide = [&](UnitKind first, UnitKind last) {
    return buses_collide(graph, cluster, bound.interval, first, last);
  };
  if (collide(UnitKind::adder, UnitKind::adder) || collide(UnitKind::multiplier, UnitKind::multiplier) ||
      collide(UnitKind::adder, UnitKind::multiplier)) {
    bound = {bound.interval + 1, "result buses"};
  }
  if (cycles_fit(graph, bound.interval)) return bound;
  int too_short = bound.interval;
  int enough = std::max(too_short, graph.serial_length()) + 1;
  while (enough - too_short > 1) {
    const int middle = (too_short + enough) / 2;
    (cycles_fit(graph, middle) ? enough : too_short) = middle;
  }
  return {enough, "recurrence"};
}

BoundedGraph loop_graph(const Blocks& kernel, int block, const Cluster& cluster, GraphStyle style) {
  const Homes homes(kernel.value_count);
  const auto build = [&](bool copy_writes) {
    style.copy_writes = copy_writes;
    BoundedGraph result = {build_graph(kernel, block, homes, cluster, style)};
    result.bound = interval_bound(result.graph, kernel, cluster);
    return result;
  };
  BoundedGraph folded = build(false);
  if (folded.bound.cause != "recurrence") return folded;
  BoundedGraph copied = build(true);
  return copied.bound.interval < folded.bound.interval ? std::move(copied) : std::move(folded);
}

}  // namespace sf95c::sched
