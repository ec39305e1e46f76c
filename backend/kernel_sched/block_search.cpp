#include "backend/kernel_sched/block_search.h"

#include <algorithm>
#include <tuple>

#include "backend/kernel_sched/allocation.h"
#include "backend/kernel_sched/interval.h"
#include "backend/kernel_sched/placement.h"
#include "backend/kernel_sched/relays.h"
#include "backend/kernel_sched/tightening.h"

namespace sf95c::sched {
namespace {

/// Nodes to place at the first interval, which buy a small graph more attempts than a large one.
constexpr int effort = 600;
constexpr int fewest_attempts = 2;
constexpr int most_attempts = 24;

/// After this many longer intervals that come no nearer to fitting, it is time to spill.
constexpr int fruitless_intervals = 3;

GraphStyle style_for(Restraint restraint) {
  constexpr std::array<int, most_restraint + 1> windows = {0, 24, 6, 1, 1};
  return {.window = windows.at(restraint), .copy_cells = restraint == most_restraint};
}

struct Candidate {
  BlockCode code;
  std::vector<Placement> placements;
  int excess = 0;  ///< Registers that the files lack.
  int extra_words = 0;

  /// Lower is better. Words cost time whenever the kernel is loaded, and stages whenever the loop runs.
  auto rank() const { return std::tuple(excess, extra_words, code.length() + code.stages * code.interval); }
};

int excess_of(const BlockCode& code, const Cluster& cluster) {
  return allocate(code.registers, code.positions(), cluster).excess;
}

/// Returns whether it was better.
bool keep_better(std::optional<Candidate>& best, std::optional<Candidate> other) {
  if (!other || (best && best->rank() <= other->rank())) return false;
  best = std::move(other);
  return true;
}

bool fits(const std::optional<Candidate>& candidate) {
  return candidate && candidate->excess == 0 && candidate->extra_words == 0;
}

class LoopSearch {
 public:
  LoopSearch(const Blocks& kernel, const Cluster& cluster, LoopRequest request)
      : kernel_(kernel),
        cluster_(cluster),
        request_(request),
        homes_(kernel.value_count),
        taken_(cluster.file_count()) {}

  std::optional<Candidate> run(int block, GraphStyle style) const {
    const auto [graph, bound] = loop_graph(kernel_, block, cluster_, style);
    if (graph.nodes.empty()) return Candidate{};
    const int longest = 2 * graph.serial_length() + bound.interval;
    const int patience = request_.remedy == Remedy::wait ? longest : bound.interval * 3 / 2 + 8;
    std::optional<Candidate> best;
    int fruitless = 0;
    for (int interval = bound.interval, tried = 1; interval <= longest && !fits(best); ++tried) {
      if (best && best->excess > 0 && (interval > patience || fruitless >= fruitless_intervals)) break;
      if (best && best->excess == 0 && interval >= best->code.footprint()) break;
      const int attempts = std::clamp(effort / graph.size() / tried, fewest_attempts, most_attempts);
      const bool nearer = keep_better(best, try_interval(graph, interval, attempts));
      fruitless = nearer || !best ? 0 : fruitless + 1;
      interval += 1 + (interval - bound.interval) / 3 + interval / 24;
    }
    if (best) best->code.bound = bound;
    return best;
  }

 private:
  /// Tries the graph as it is, and then with copies for whatever stood in its way.
  std::optional<Candidate> try_interval(const DependenceGraph& graph, int interval, int attempts) const {
    std::optional<Candidate> best = try_graph(graph, interval, attempts);
    if (fits(best)) return best;
    const int count = std::min(spare_copies(graph, interval), 1 + graph.size() / 16);
    DependenceGraph relayed = graph;
    const bool changed = best ? relay_long_results(relayed, cluster_, best->placements, interval, count)
                              : relay_wide_results(relayed, cluster_, count);
    if (changed && interval_bound(relayed, kernel_, cluster_).interval <= interval) {
      keep_better(best, try_graph(relayed, interval, std::max(fewest_attempts, attempts / 2)));
    }
    return best;
  }

  int spare_copies(const DependenceGraph& graph, int interval) const {
    const int units = static_cast<int>(cluster_.copy_files().size());
    const auto is_arithmetic = [&](const Node& node) { return node.units.front() < units; };
    return units * interval - static_cast<int>(std::ranges::count_if(graph.nodes, is_arithmetic));
  }

  std::optional<Candidate> judge(const DependenceGraph& graph, std::vector<Placement> placements,
                                 int interval) const {
    std::optional<BlockCode> code = loop_code(graph, placements, cluster_, interval);
    // Microcode may have no more stages than the control store has words.
    if (!code || code->stages > cluster_.machine().microcontroller.store_instructions) return std::nullopt;
    const int excess = excess_of(*code, cluster_);
    const int extra_words = std::max(0, code->footprint() - request_.word_limit);
    return Candidate{std::move(*code), std::move(placements), excess, extra_words};
  }

  std::optional<Candidate> try_graph(const DependenceGraph& graph, int interval, int attempts) const {
    const Structure structure(graph);
    const Problem problem = {graph, structure, cluster_, homes_, taken_};
    std::optional<Candidate> best;
    for (int attempt = 0; attempt < attempts && (attempt < 4 || !fits(best)); ++attempt) {
      auto placements = place_loop(problem, interval, attempt);
      if (placements) keep_better(best, judge(graph, std::move(*placements), interval));
    }
    if (best) keep_better(best, judge(graph, tighten(problem, interval, best->placements), interval));
    return best;
  }

  const Blocks& kernel_;
  const Cluster& cluster_;
  LoopRequest request_;
  Homes homes_;
  std::vector<int> taken_;
};

}  // namespace

std::optional<BlockCode> schedule_loop(const Blocks& kernel, int block, const Cluster& cluster,
                                       LoopRequest request) {
  const LoopSearch search(kernel, cluster, request);
  GraphStyle style = style_for(request.restraint);
  std::optional<Candidate> best = search.run(block, style);
  if (best && best->extra_words > 0 && !style.copy_cells) {
    // A value carried over n iterations unrolls the loop n times, unless copies pass it along.
    style.copy_cells = true;
    keep_better(best, search.run(block, style));
  }
  return best ? std::optional(std::move(best->code)) : std::nullopt;
}

BlockCode schedule_straight(const Blocks& kernel, int block, const Cluster& cluster, Restraint restraint,
                            const Homes& homes, const std::vector<int>& taken) {
  const DependenceGraph graph = build_graph(kernel, block, homes, cluster, style_for(restraint));
  if (graph.nodes.empty()) return {};
  const Structure structure(graph);
  const Problem problem = {graph, structure, cluster, homes, taken};
  const int span = resource_bound(graph, kernel, cluster).interval;
  std::optional<Candidate> best;
  for (int attempt = 0; attempt < fewest_attempts; ++attempt) {
    BlockCode code = straight_code(graph, place_straight(problem, span, attempt), cluster);
    const int excess = excess_of(code, cluster);
    keep_better(best, Candidate{std::move(code), {}, excess});
  }
  return std::move(best->code);
}

}  // namespace sf95c::sched
