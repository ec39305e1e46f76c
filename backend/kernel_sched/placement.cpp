#include "backend/kernel_sched/placement.h"

#include <algorithm>
#include <map>
#include <random>
#include <stdexcept>

#include "backend/kernel_sched/agenda.h"

namespace sf95c::sched {
namespace {

/// An attempt is given up after this many evictions for each node, or this many in all.
constexpr int evictions_per_node = 10;
constexpr int most_evictions = 1000;

/// Cycles in which to look for the cheapest eviction.
constexpr int eviction_range = 12;

/// Nodes and edges to look through for the limits that a cycle sets. A limit that is missed costs an eviction
/// later.
constexpr std::size_t horizon = 48;
constexpr int horizon_edges = 1000;

/// Of this many conflicts over a write port, one is settled by moving the other end of the transfer.
constexpr int port_conflicts = 3;

// The costs that rank the places for a node.
constexpr int eviction_cost = 1000;
constexpr int overflow_cost = 300;
constexpr int denied_slot_cost = 300;
constexpr int uncopyable_cost = 60;
constexpr int full_file_cost = 40;
constexpr int delay_cost = 20;
constexpr int new_register_cost = 10;
constexpr int eviction_noise = 600;

/// A limit on a node's time, and the placed node that sets it.
struct Limit {
  int time = 0;
  int node = none;
};

/// What the graph asks of the adders, or of the multipliers.
struct Demand {
  int spare_slots = 0;    ///< What is left for nodes that either kind can do.
  int usual_latency = 0;  ///< That of most of its nodes; 0 if there is room for any mix.
};

struct Choice {
  Placement at;
  int cost = far;
};

class Search {
 public:
  Search(const Problem& problem, int interval, int span, int attempt)
      : problem_(problem),
        graph_(problem.graph),
        structure_(problem.structure),
        interval_(interval),
        attempt_(attempt),
        table_(graph_, problem.cluster, interval),
        random_(attempt + 1),
        agenda_(make_agenda(graph_, structure_, span, attempt)),
        reach_(graph_.size(), -far) {
    measure_demand(isa::UnitKind::adder);
    measure_demand(isa::UnitKind::multiplier);
  }

  std::optional<std::vector<Placement>> run() {
    int budget = graph_.size() + std::min(evictions_per_node * (graph_.size() + 4), most_evictions);
    for (; budget > 0; --budget) {
      const auto next =
          std::ranges::find_if(agenda_.order, [&](int node) { return !table_.placement(node); });
      if (next == agenda_.order.end()) return table_.placements();
      place(*next);
    }
    return std::nullopt;
  }

 private:
  int draw(int below) { return static_cast<int>(random_() / 16 % below); }

  isa::UnitKind kind_of(int unit) const { return problem_.cluster.unit(unit).kind; }

  bool has_choice_of_kind(int node) const {
    const std::vector<int>& units = graph_.nodes[node].units;
    return kind_of(units.front()) != kind_of(units.back());
  }

  Demand& demand(int unit) { return demands_[static_cast<int>(kind_of(unit))]; }

  void measure_demand(isa::UnitKind kind) {
    std::map<int, int> own_by_latency;
    int own = 0;
    int all = 0;
    for (int node = 0; node < graph_.size(); ++node) {
      const std::vector<int>& units = graph_.nodes[node].units;
      if (kind_of(units.front()) != kind && kind_of(units.back()) != kind) continue;
      ++all;
      if (has_choice_of_kind(node)) continue;
      ++own;
      ++own_by_latency[graph_.nodes[node].latency];
    }
    const int slots = problem_.cluster.count_of(kind) * interval_;
    Demand& measured = demands_[static_cast<int>(kind)];
    measured.spare_slots = slots - own;
    if (own == 0) return;
    const auto [latency, usual] =
        *std::ranges::max_element(own_by_latency, {}, [](auto entry) { return entry.second; });
    if (usual + 2 * (all - usual) > slots) measured.usual_latency = latency;
  }

  /// The tightest limit that a placed node puts on this one, directly or through nodes not yet placed.
  /// `direction` is 1 for the latest time and -1 for the earliest.
  Limit limit(int node, int direction) {
    Limit tightest = {direction * far};
    pending_ = {node};
    reach_[node] = 0;
    int edges = 0;
    for (std::size_t index = 0; index < std::min(pending_.size(), horizon) && edges < horizon_edges;
         ++index) {
      const int from = pending_[index];
      for (const Edge& edge : direction > 0 ? structure_.out_of[from] : structure_.into[from]) {
        ++edges;
        const int to = direction > 0 ? edge.to : edge.from;
        const int reach = reach_[from] + edge.weight(interval_);
        if (const auto& at = table_.placement(to)) {
          const int time = at->time - direction * reach;
          if (direction * time < direction * tightest.time) tightest = {time, to};
        } else if (reach > reach_[to] &&
                   (direction > 0 || structure_.component[to] == structure_.component[node])) {
          reach_[to] = reach;
          pending_.push_back(to);
        }
      }
    }
    for (const int visited : pending_) reach_[visited] = -far;
    return tightest;
  }

  int register_cost(int node, Placement at) const {
    const Node& reader = graph_.nodes[node];
    int cost = 0;
    for (int operand = 0; operand < std::ssize(reader.sources); ++operand) {
      const Source source = reader.sources[operand];
      if (!source.exists()) continue;
      const File file = operand_file(reader, at, operand);
      // A value that is read after the loop needs no second register if a copy can reach the first.
      if (source.distance > 0 && graph_.nodes[source.node].is_kept && file != file_of(at.unit, 0)) {
        cost += uncopyable_cost;
      }
      if (table_.holds(file, source)) continue;
      if (source.node == none && std::ranges::count(problem_.homes.files[source.outside], file) > 0) continue;
      const int capacity = problem_.cluster.capacity(file);
      const int wanted = table_.live(file, at.time) + 1 + (source.node == none ? problem_.taken[file] : 0);
      cost += new_register_cost + full_file_cost * wanted / std::max(capacity, 1);
      if (wanted > capacity) cost += overflow_cost;
    }
    return cost;
  }

  /// Where slots are scarce, operations of unusual latency should share the gaps that they leave.
  int bus_cost(int node, Placement at) {
    const int usual = demand(at.unit).usual_latency;
    if (usual == 0 || graph_.nodes[node].latency == usual) return 0;
    return denied_slot_cost * table_.slots_denied(node, at, usual);
  }

  /// Weighs every unit at one time. `surcharge` is what the time itself costs.
  void weigh(int node, int time, int surcharge, bool may_evict, Choice& best) {
    const Node& candidate = graph_.nodes[node];
    for (const int unit : candidate.units) {
      if (has_choice_of_kind(node) && demand(unit).spare_slots <= 0) continue;
      if (!may_evict && !table_.is_unit_free(node, {time, unit})) continue;
      for (int swapped = 0; swapped <= int{candidate.commutes}; ++swapped) {
        const Placement at = {time, unit, swapped != 0};
        table_.conflicts(node, at, conflicts_);
        if (!may_evict && !conflicts_.empty()) continue;
        int cost = surcharge + eviction_cost * static_cast<int>(conflicts_.size());
        if (cost >= best.cost) continue;
        cost += register_cost(node, at) + bus_cost(node, at);
        if (may_evict || attempt_ > 1) cost += draw(may_evict ? eviction_noise : new_register_cost);
        if (cost < best.cost) best = {at, cost};
      }
    }
  }

  bool has_placed_user(int node) const { return !table_.live_ranges(node).empty(); }

  Placement choose(int node, Limit earliest) {
    int latest = limit(node, 1).time;
    if (!graph_.is_loop) latest = std::min(latest, -graph_.nodes[node].duration());
    const int aim = std::min(agenda_.pace[node], has_placed_user(node) ? latest : agenda_.targets[node]);
    const int wish = std::min(latest, std::max(aim, earliest.time));
    const int first = std::max(earliest.time, wish - interval_ + 1);
    const int last = std::min(latest, first + interval_ - 1);

    Choice best;
    for (int time = wish; time >= first && (wish - time) * delay_cost < best.cost; --time) {
      weigh(node, time, (wish - time) * delay_cost, false, best);
    }
    for (int time = wish + 1; time <= last && best.cost == far; ++time) weigh(node, time, 0, false, best);
    if (best.cost < far) return best.at;

    const int range = std::min(interval_, std::max(eviction_range, graph_.nodes[node].occupancy));
    const int top = std::min(last, std::max(wish, first + range - 1));
    for (int time = top; time > top - range; --time) {
      const int surcharge = (time < earliest.time ? eviction_cost : 0) + std::abs(wish - time) * delay_cost;
      if (surcharge < best.cost) weigh(node, time, surcharge, true, best);
    }
    return best.at;
  }

  void evict(int node) {
    if (has_choice_of_kind(node)) ++demand(table_.placement(node)->unit).spare_slots;
    table_.remove(node);
  }

  void place(int node) {
    Limit earliest = limit(node, -1);
    const Placement at = choose(node, earliest);
    for (; at.time < earliest.time; earliest = limit(node, -1)) evict(earliest.node);
    for (table_.conflicts(node, at, conflicts_); !conflicts_.empty();
         table_.conflicts(node, at, conflicts_)) {
      const Conflict conflict = conflicts_.front();
      evict(draw(port_conflicts) == 0 ? conflict.other : conflict.node);
    }
    table_.place(node, at);
    if (has_choice_of_kind(node)) --demand(at.unit).spare_slots;
  }

  const Problem& problem_;
  const DependenceGraph& graph_;
  const Structure& structure_;
  int interval_;
  int attempt_;
  Reservations table_;
  std::minstd_rand random_;
  Agenda agenda_;
  std::array<Demand, static_cast<int>(isa::UnitKind::stream) + 1> demands_;

  // Kept between calls only to save allocations.
  std::vector<int> reach_;
  std::vector<int> pending_;
  std::vector<Conflict> conflicts_;
};

}  // namespace

std::optional<std::vector<Placement>> place_loop(const Problem& problem, int interval, int attempt) {
  return Search(problem, interval, interval, attempt).run();
}

std::vector<Placement> place_straight(const Problem& problem, int span, int attempt) {
  auto placements = Search(problem, 2 * problem.graph.serial_length() + 1, span, attempt).run();
  if (!placements) throw std::logic_error("list scheduling did not place every operation");
  return std::move(*placements);
}

}  // namespace sf95c::sched
