#include "backend/kernel_sched/relays.h"

#include <algorithm>
#include <set>

#include "backend/kernel_sched/agenda.h"

namespace sf95c::sched {
namespace {

struct Relay {
  int node = 0;
  std::vector<Use> uses;  ///< Those that the copy serves. None is nearer in iterations than one left behind.
  int gain = 0;
};

int distance_of(const DependenceGraph& graph, Use use) {
  return graph.nodes[use.node].sources[use.operand].distance;
}

/// The copy reads at the distance of its nearest use, and takes over the initial values beyond that.
void insert(DependenceGraph& graph, const Cluster& cluster, const Relay& relay) {
  const int distance = distance_of(graph, relay.uses.front());
  const Node& maker = graph.nodes[relay.node];
  Node copy =
      make_node({{.result = distance == 0 ? maker.step.result : maker.history[distance - 1]}}, cluster);
  copy.sources[0] = {relay.node, distance};
  copy.history.assign(maker.history.begin() + distance, maker.history.end());
  for (const Use use : relay.uses) {
    graph.nodes[use.node].sources[use.operand] = {graph.size(), distance_of(graph, use) - distance};
  }
  graph.nodes.push_back(std::move(copy));
}

bool insert_best(DependenceGraph& graph, const Cluster& cluster, std::vector<Relay> relays, int count) {
  // The register that outlasts the loop takes its initial value from the same cell as the copy's would.
  std::erase_if(relays,
                [&](const Relay& relay) { return relay.gain <= 0 || graph.nodes[relay.node].is_kept; });
  std::ranges::stable_sort(relays, std::greater(), &Relay::gain);
  relays.resize(std::clamp(count, 0, static_cast<int>(relays.size())));
  for (const Relay& relay : relays) insert(graph, cluster, relay);
  connect_results(graph);
  return !relays.empty();
}

}  // namespace

bool relay_wide_results(DependenceGraph& graph, const Cluster& cluster, int count) {
  std::vector<Relay> relays;
  for (int node = 0; node < graph.size(); ++node) {
    std::vector<Use> uses = graph.nodes[node].uses;
    std::ranges::stable_sort(uses, {}, [&](Use use) { return distance_of(graph, use); });
    const int half = static_cast<int>(uses.size()) / 2;
    relays.push_back({node, {uses.end() - half, uses.end()}, half});
  }
  return insert_best(graph, cluster, std::move(relays), count);
}

bool relay_long_results(DependenceGraph& graph, const Cluster& cluster,
                        const std::vector<Placement>& placements, int interval, int count) {
  const auto time_of = [&](Use use) {
    return placements[use.node].time + distance_of(graph, use) * interval;
  };
  std::vector<Relay> relays;
  for (int node = 0; node < graph.size(); ++node) {
    std::vector<Use> uses = graph.nodes[node].uses;
    std::ranges::stable_sort(uses, {},
                             [&](Use use) { return std::pair(distance_of(graph, use), time_of(use)); });
    Relay best = {node};
    std::set<File> files;
    int first_read = far;
    for (auto split = uses.end(); split != uses.begin();) {
      --split;
      files.insert(operand_file(graph.nodes[split->node], placements[split->node], split->operand));
      first_read = std::min(first_read, time_of(*split));
      // Until the copy issues, one file holds the value in place of all those of the later uses.
      const int since =
          split == uses.begin() ? placements[node].time + graph.nodes[node].latency : time_of(split[-1]);
      const int gain = (first_read - since) * (static_cast<int>(files.size()) - 1) - interval / 2;
      if (gain > best.gain) best = {node, {split, uses.end()}, gain};
    }
    relays.push_back(std::move(best));
  }
  return insert_best(graph, cluster, std::move(relays), count);
}

}  // namespace sf95c::sched
