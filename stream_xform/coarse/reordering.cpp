#include "stream_xform/coarse/reordering.h"

#include <fmt/core.h>

#include <algorithm>

#include "dc_matrix/sections.h"
#include "ir/affine.h"
#include "ir/edit.h"
#include "ir/liveness.h"

namespace sf95c::xform {
namespace {

/// The most statements that a nest moves past.
constexpr std::size_t furthest = 8;

struct Effects {
  std::vector<dc::Section> sections;

  /// Scalars that it sets before it reads them, and that nothing reads after it, such as most counters.
  std::set<ir::VariableId> scratch;

  std::vector<ir::Expr> trips;  ///< Of its loops, if it is a perfect nest.
  bool is_movable = false;
};

class Reorderer {
 public:
  Reorderer(const ir::Program& program, ir::Diagnostics& remarks)
      : program_(program), liveness_(program), sections_(program), remarks_(remarks) {}

  void run(ir::Block& block) {
    std::vector<Effects> effects;
    for (ir::Stmt& stmt : block) {
      effects.push_back(effects_of(stmt));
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
  Effects effects_of(const ir::Stmt& stmt) {
    std::optional<std::vector<dc::Section>> sections = sections_.of({&stmt, 1});
    if (!sections || !ir::is_closed({&stmt, 1}) || stmt.as<ir::Label>() != nullptr) return {};
    Effects effects{.sections = std::move(*sections), .is_movable = true};
    if (stmt.as<ir::Do>() == nullptr || !dc::is_plain({&stmt, 1})) return effects;
    const std::set<ir::VariableId> exposed = ir::exposed_scalars(program_, {&stmt, 1});
    for (const auto& [id, ranges, is_written] : effects.sections) {
      if (is_written && ranges.empty() && !exposed.contains(id) && !liveness_.is_live_after(stmt, id))
        effects.scratch.insert(id);
    }
    for (const ir::Stmt* each : dc::perfect_loops(stmt)) {
      const ir::Do& loop = *each->as<ir::Do>();
      effects.trips.push_back(ir::tidy(ir::trip_count(loop.first, loop.last, loop.step)));
    }
    return effects;
  }

  static bool commute(const Effects& a, const Effects& b) {
    const auto disturbs = [&](const dc::Section& one) {
      return !(a.scratch.contains(one.variable) && b.scratch.contains(one.variable)) &&
             std::ranges::any_of(b.sections, [&](const dc::Section& other) { return interfere(one, other); });
    };
    return a.is_movable && b.is_movable && std::ranges::none_of(a.sections, disturbs);
  }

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
    for (std::size_t place = at; place > 0 && at - place <= furthest; --place) {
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

  const ir::Program& program_;
  ir::Liveness liveness_;
  dc::Sections sections_;
  ir::Diagnostics& remarks_;
};

}  // namespace

void reorder(ir::Program& program, ir::Diagnostics& remarks) {
  Reorderer reorderer(program, remarks);
  for (ir::Procedure& procedure : program.procedures) reorderer.run(procedure.body);
}

}  // namespace sf95c::xform
