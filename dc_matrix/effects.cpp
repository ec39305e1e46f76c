#include "dc_matrix/effects.h"

#include <algorithm>

#include "core/ir/affine.h"
#include "core/ir/edit.h"

namespace sf95c::dc {

bool commute(const Effects& a, const Effects& b) {
  const auto disturbs = [&](const Section& one) {
    return !(a.scratch.contains(one.variable) && b.scratch.contains(one.variable)) &&
           std::ranges::any_of(b.sections, [&](const Section& other) { return interfere(one, other); });
  };
  return a.is_movable && b.is_movable && std::ranges::none_of(a.sections, disturbs);
}

bool commute(const ir::Program& program, ir::Statements a, ir::Statements b) {
  Sections finder(program);
  const auto effects_of = [&](ir::Statements statements) {
    std::optional<std::vector<Section>> sections = finder.of(statements);
    return sections ? Effects{.sections = std::move(*sections), .is_movable = true} : Effects{};
  };
  return commute(effects_of(a), effects_of(b));
}

Effects EffectFinder::of(const ir::Stmt& stmt) {
  std::optional<std::vector<Section>> sections = sections_.of({&stmt, 1});
  if (!sections || !ir::is_closed({&stmt, 1}) || stmt.as<ir::Label>() != nullptr) return {};
  Effects effects{.sections = std::move(*sections), .is_movable = true};
  if (stmt.as<ir::Do>() == nullptr || !is_plain({&stmt, 1})) return effects;
  const std::set<ir::VariableId> exposed = ir::exposed_scalars(program_, {&stmt, 1});
  for (const auto& [id, ranges, is_written] : effects.sections) {
    if (is_written && ranges.empty() && !exposed.contains(id) && !liveness_.is_live_after(stmt, id))
      effects.scratch.insert(id);
  }
  for (const ir::Stmt* each : perfect_loops(stmt)) {
    const ir::Do& loop = *each->as<ir::Do>();
    effects.trips.push_back(ir::tidy(ir::trip_count(loop.first, loop.last, loop.step)));
  }
  return effects;
}

}  // namespace sf95c::dc
