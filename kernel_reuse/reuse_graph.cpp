#include "kernel_reuse/reuse_graph.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "backend/plan/thresholds.h"
#include "core/ir/edit.h"
#include "stream_xform/coarse/kernel_sets.h"
#include "stream_xform/rewrite/effects.h"

namespace sf95c::reuse {
namespace {

using xform::Effects;

class Order {
 public:
  Order(std::span<const Effects> effects, const ir::Program& program) : effects_(effects) {
    for (const Effects& a : effects) {
      std::vector<double>& row = weights_.emplace_back();
      for (const Effects& b : effects) {
        // Nests of one shape can share any number of words, and others only what fits in the SRF.
        const double chance = std::ranges::is_permutation(a.trips, b.trips) ? 2 : 1;
        row.push_back(a.trips.empty() || b.trips.empty()
                          ? 0
                          : chance * xform::shared_words(a.sections, b.sections, program));
      }
    }
  }

  std::vector<std::size_t> best() const {
    std::vector<std::size_t> left(effects_.size());
    std::iota(left.begin(), left.end(), 0);
    std::vector<std::size_t> source = left;
    std::vector<std::size_t> order;
    std::optional<std::size_t> last;
    while (!left.empty()) {
      auto next = left.begin();
      for (auto each = left.begin(); last && !effects_[*next].trips.empty() && each != left.end(); ++each) {
        const auto commutes = [&](std::size_t earlier) {
          return commute(effects_[earlier], effects_[*each]);
        };
        if (weights_[*last][*each] > weights_[*last][*next] && std::all_of(left.begin(), each, commutes))
          next = each;
      }
      if (!effects_[order.emplace_back(*next)].trips.empty()) last = *next;
      left.erase(next);
    }
    return shared_by_neighbours(order) > plan::thresholds::least_reorder_gain * shared_by_neighbours(source)
               ? order
               : source;
  }

 private:
  double shared_by_neighbours(std::vector<std::size_t> order) const {
    std::erase_if(order, [&](std::size_t each) { return effects_[each].trips.empty(); });
    double sum = 0;
    for (std::size_t at = 1; at < order.size(); ++at) sum += weights_[order[at - 1]][order[at]];
    return sum;
  }

  std::span<const Effects> effects_;
  std::vector<std::vector<double>> weights_;
};

void order_block(ir::Block& block, xform::EffectFinder& finder, const ir::Program& program,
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
    const std::vector<std::size_t> order =
        Order(std::span(effects).subspan(begin, end - begin), program).best();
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
  xform::EffectFinder finder(program);
  for (ir::Procedure& procedure : program.procedures) order_block(procedure.body, finder, program, remarks);
}

}  // namespace sf95c::reuse
