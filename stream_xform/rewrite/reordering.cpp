#include "stream_xform/rewrite/reordering.h"

#include <fmt/format.h>

#include <algorithm>

#include "backend/plan/thresholds.h"
#include "core/ir/edit.h"
#include "dc_matrix/effects.h"

namespace sf95c::xform {
namespace {

using dc::EffectFinder;
using dc::Effects;

class Reorderer {
 public:
  Reorderer(const ir::Program& program, ir::Diagnostics& remarks) : finder_(program), remarks_(remarks) {}

  void run(ir::Block& block) {
    std::vector<Effects> effects;
    for (ir::Stmt& stmt : block) {
      effects.push_back(finder_.of(stmt));
      for (ir::Block* inner : ir::blocks_of(stmt)) run(*inner);
    }
    for (std::size_t next = 1; next < block.size(); ++next) {
      const std::size_t place = effects[next].trips.empty() ? place_for_scalar(block, effects, next)
                                                            : place_for_nest(effects, next);
      if (place < next && !effects[next].trips.empty()) {
        remarks_.add(
            {ir::Severity::remark, block[next].location,
             fmt::format("this loop moves up to follow the one at line {}", block[place - 1].location.line)});
      }
      std::rotate(block.begin() + place, block.begin() + next, block.begin() + next + 1);
      std::rotate(effects.begin() + place, effects.begin() + next, effects.begin() + next + 1);
    }
  }

 private:
  static std::size_t place_for_scalar(const ir::Block& block, const std::vector<Effects>& effects,
                                      std::size_t at) {
    std::size_t place = at;
    while (block[at].as<ir::Assign>() != nullptr && place > 0 && !effects[place - 1].trips.empty() &&
           commute(effects[at], effects[place - 1]) && !block[at].as<ir::Assign>()->target.is_element()) {
      --place;
    }
    return place;
  }

  std::size_t place_for_nest(const std::vector<Effects>& effects, std::size_t at) const {
    const Effects& nest = effects[at];
    bool passes_another_shape = false;
    for (std::size_t place = at; place > 0 && at - place <= plan::thresholds::furthest_move; --place) {
      const Effects& before = effects[place - 1];
      const bool is_alike = std::ranges::is_permutation(before.trips, nest.trips);
      const auto is_shared = [&](const dc::Section& each) {
        return !each.ranges.empty() &&
               std::ranges::count(before.sections, each.variable, &dc::Section::variable) > 0;
      };
      if (is_alike && std::ranges::any_of(nest.sections, is_shared)) return passes_another_shape ? place : at;
      if (!commute(nest, before)) break;
      passes_another_shape = passes_another_shape || !is_alike;
    }
    return at;
  }

  EffectFinder finder_;
  ir::Diagnostics& remarks_;
};

}  // namespace

void reorder(ir::Program& program, ir::Diagnostics& remarks) {
  Reorderer reorderer(program, remarks);
  for (ir::Procedure& procedure : program.procedures) reorderer.run(procedure.body);
}

}  // namespace sf95c::xform
