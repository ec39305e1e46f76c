#include "backend/kernel_sched/tightening.h"

#include <algorithm>
#include <random>

#include "backend/kernel_sched/agenda.h"

namespace sf95c::sched {
namespace {

/// How many registers that exist weigh as much as one that does not.
constexpr int overflow_weight = 16;

/// Later greedy passes gain little.
constexpr int greedy_passes = 3;

/// Of simulated annealing, which runs only if the greedy passes leave a file too full.
constexpr int moves_per_node = 100;

/// It does not find so many registers in each cycle, and the time of a move grows with their number.
constexpr std::int64_t hopeless_registers = 4;

class Mover {
 public:
  Mover(const Problem& problem, int interval, const std::vector<Placement>& placements)
      : problem_(problem), interval_(interval), table_(problem.graph, problem.cluster, interval) {
    for (int node = 0; node < problem.graph.size(); ++node) table_.place(node, placements[node]);
  }

  const Reservations& table() const { return table_; }

  std::int64_t cost() const { return table_.pressure().in_use + overflow_weight * table_.pressure().lacking; }

  /// The cost is nearly linear in a node's time, so it tries the first and last free times and its own.
  void improve(int node) {
    const Placement old = *table_.placement(node);
    best_ = old;
    least_ = cost();
    table_.remove(node);
    const auto [first, last] = window(node, old.time);
    int top = last;
    while (!try_time(node, top)) --top;
    int bottom = first;
    while (bottom < top && !try_time(node, bottom)) ++bottom;
    if (bottom < old.time && old.time < top) try_time(node, old.time);
    table_.place(node, best_);
  }

  /// Moves a node to a place drawn by lot, and any one node in its way to the place that it left. Undoes
  /// that if the cost rises by more than a drawn part of `tolerance`.
  void shake(int tolerance) {
    const int node = draw(problem_.graph.size());
    const Node& moved = problem_.graph.nodes[node];
    const Placement old = *table_.placement(node);
    const auto [first, last] = window(node, old.time);
    const Placement at = {draw(2) == 0 ? old.time : first + draw(last - first + 1),
                          moved.units[draw(static_cast<int>(moved.units.size()))], draw_swap(node)};
    if (at == old) return;
    const std::int64_t allowed = cost() + draw(tolerance + 1);
    const int other = table_.issuer(node, at);
    if (other == none || other == node) {
      table_.remove(node);
      if (try_place(node, at)) {
        if (cost() <= allowed) return;
        table_.remove(node);
      }
      table_.place(node, old);
      return;
    }

    const Placement other_old = *table_.placement(other);
    const Placement other_at = {other_old.time + old.time - at.time, old.unit, draw_swap(other)};
    if (std::ranges::count(problem_.graph.nodes[other].units, old.unit) == 0 ||
        !is_timely(other, other_at.time))
      return;
    table_.remove(node);
    table_.remove(other);
    if (try_place(node, at)) {
      if (is_timely(other, other_at.time) && try_place(other, other_at)) {
        if (cost() <= allowed) return;
        table_.remove(other);
      }
      table_.remove(node);
    }
    table_.place(other, other_old);
    table_.place(node, old);
  }

 private:
  int draw(int below) { return static_cast<int>(random_() / 16 % below); }
  bool draw_swap(int node) { return problem_.graph.nodes[node].commutes && draw(2) == 0; }

  /// The times that its placed neighbours allow. A side that has none ends at `present`.
  std::pair<int, int> window(int node, int present) const {
    int first = -far;
    int last = far;
    for (const Edge& edge : problem_.structure.into[node]) {
      const auto& at = table_.placement(edge.from);
      if (at && edge.from != node) first = std::max(first, at->time + edge.weight(interval_));
    }
    for (const Edge& edge : problem_.structure.out_of[node]) {
      const auto& at = table_.placement(edge.to);
      if (at && edge.to != node) last = std::min(last, at->time - edge.weight(interval_));
    }
    return {first == -far ? present : first, last == far ? present : last};
  }

  bool is_timely(int node, int time) const {
    const auto [first, last] = window(node, time);
    return first <= time && time <= last;
  }

  bool try_place(int node, Placement at) {
    if (!table_.is_unit_free(node, at)) return false;
    table_.conflicts(node, at, conflicts_);
    if (conflicts_.empty()) table_.place(node, at);
    return conflicts_.empty();
  }

  /// Returns whether any unit is free then. A tie goes to the later time, which lets the operands follow.
  bool try_time(int node, int time) {
    const Node& moved = problem_.graph.nodes[node];
    bool any = false;
    for (const int unit : moved.units) {
      for (int swapped = 0; swapped <= int{moved.commutes}; ++swapped) {
        const Placement at = {time, unit, swapped != 0};
        if (!try_place(node, at)) continue;
        any = true;
        if (std::pair(cost(), -time) < std::pair(least_, -best_.time)) {
          best_ = at;
          least_ = cost();
        }
        table_.remove(node);
      }
    }
    return any;
  }

  const Problem& problem_;
  int interval_;
  Reservations table_;
  std::minstd_rand random_;
  Placement best_;
  std::int64_t least_ = 0;
  std::vector<Conflict> conflicts_;
};

}  // namespace

std::vector<Placement> tighten(const Problem& problem, int interval,
                               const std::vector<Placement>& placements) {
  Mover mover(problem, interval, placements);
  const std::vector<int>& nodes = problem.structure.by_depth;
  for (int pass = 0; pass < greedy_passes; ++pass) {
    const std::int64_t before = mover.cost();
    for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) mover.improve(*node);
    if (mover.cost() == before) break;
  }
  const std::int64_t lacking = mover.table().pressure().lacking;
  if (lacking > 0 && lacking < hopeless_registers * interval) {
    const int moves = moves_per_node * problem.graph.size();
    for (int left = moves; left > 0; --left) mover.shake(interval * left / moves);
  }
  return mover.table().placements();
}

}  // namespace sf95c::sched
