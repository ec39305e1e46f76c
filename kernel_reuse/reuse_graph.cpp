#include "kernel_reuse/reuse_graph.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <numeric>

#include "backend/plan/thresholds.h"
#include "core/ir/edit.h"
#include "dc_matrix/effects.h"
#include "stream_xform/coarse/kernel_sets.h"

namespace sf95c::reuse {
namespace {

using dc::Effects;

/// Vertices are the statements of a stretch, by their places in it.
using ReuseGraph = boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS, boost::no_property,
                                         boost::property<boost::edge_weight_t, double>>;
using DependenceGraph = boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS>;
using Order = std::vector<std::size_t>;

bool is_nest(const Effects& effects) {
  return !effects.trips.empty();
}

ReuseGraph reuse_graph_of(std::span<const Effects> effects, const ir::Program& program) {
  ReuseGraph graph(effects.size());
  for (std::size_t later = 0; later < effects.size(); ++later) {
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      const Effects& a = effects[earlier];
      const Effects& b = effects[later];
      const double words =
          is_nest(a) && is_nest(b) ? xform::shared_words(a.sections, b.sections, program) : 0;
      // Nests of one shape can share any number of words, and others only what fits in the SRF.
      const double chance = std::ranges::is_permutation(a.trips, b.trips) ? 2 : 1;
      if (words > 0) boost::add_edge(earlier, later, chance * words, graph);
    }
  }
  return graph;
}

DependenceGraph dependence_graph_of(std::span<const Effects> effects) {
  DependenceGraph graph(effects.size());
  for (std::size_t later = 0; later < effects.size(); ++later) {
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      if (!commute(effects[earlier], effects[later])) boost::add_edge(earlier, later, graph);
    }
  }
  return graph;
}

double weight_between(std::size_t a, std::size_t b, const ReuseGraph& graph) {
  const auto [edge, exists] = boost::edge(a, b, graph);
  return exists ? boost::get(boost::edge_weight, graph, edge) : 0;
}

/// List scheduling: of the statements that wait for no other, the last nest's heaviest neighbour comes next.
/// Ties keep the source's order, and a statement that is no nest goes as soon as it is the first one left.
Order heaviest_first(Order left, std::span<const Effects> effects, const ReuseGraph& reuse) {
  DependenceGraph dependences = dependence_graph_of(effects);
  Order order;
  std::optional<std::size_t> last_nest;
  while (!left.empty()) {
    const auto weight = [&](std::size_t each) {
      return boost::in_degree(each, dependences) == 0 ? weight_between(*last_nest, each, reuse) : 0;
    };
    const std::size_t next = last_nest && is_nest(effects[left.front()])
                                 ? *std::ranges::max_element(left, {}, weight)
                                 : left.front();
    if (is_nest(effects[next])) last_nest = next;
    order.push_back(next);
    std::erase(left, next);
    boost::clear_out_edges(next, dependences);
  }
  return order;
}

double shared_by_neighbours(Order order, std::span<const Effects> effects, const ReuseGraph& reuse) {
  std::erase_if(order, [&](std::size_t each) { return !is_nest(effects[each]); });
  double sum = 0;
  for (std::size_t at = 1; at < order.size(); ++at) sum += weight_between(order[at - 1], order[at], reuse);
  return sum;
}

Order best_order(std::span<const Effects> effects, const ir::Program& program) {
  Order source(effects.size());
  std::iota(source.begin(), source.end(), 0);
  const ReuseGraph reuse = reuse_graph_of(effects, program);
  if (boost::num_edges(reuse) == 0) return source;
  const Order order = heaviest_first(source, effects, reuse);
  const double needed = plan::thresholds::least_reorder_gain * shared_by_neighbours(source, effects, reuse);
  return shared_by_neighbours(order, effects, reuse) > needed ? order : source;
}

void order_block(ir::Block& block, dc::EffectFinder& finder, const ir::Program& program,
                 ir::Diagnostics& remarks) {
  std::vector<Effects> effects;
  for (ir::Stmt& stmt : block) {
    effects.push_back(finder.of(stmt));
    for (ir::Block* inner : ir::blocks_of(stmt)) order_block(*inner, finder, program, remarks);
  }
  for (std::size_t begin = 0, end = 0; begin < block.size(); begin = std::max(end, begin + 1)) {
    for (end = begin;
         end < block.size() && effects[end].is_movable && end - begin < plan::thresholds::most_reordered;)
      ++end;
    if (end - begin < 3) continue;
    const Order order = best_order(std::span(effects).subspan(begin, end - begin), program);
    ir::Block ordered;
    for (auto each = order.begin(); each != order.end(); ++each) {
      if (*std::min_element(each, order.end()) < *each) {
        remarks.add({ir::Severity::remark, block[begin + *each].location,
                     fmt::format("this loop moves up to follow the one at line {}, with which it shares most",
                                 ordered.back().location.line)});
      }
      ordered.push_back(std::move(block[begin + *each]));
    }
    std::ranges::move(ordered, block.begin() + static_cast<std::ptrdiff_t>(begin));
  }
}

}  // namespace

void order_kernels(ir::Program& program, ir::Diagnostics& remarks) {
  dc::EffectFinder finder(program);
  for (ir::Procedure& procedure : program.procedures) order_block(procedure.body, finder, program, remarks);
}

}  // namespace sf95c::reuse
