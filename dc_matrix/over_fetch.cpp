#include "dc_matrix/over_fetch.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/ir/affine.h"
#include "core/ir/quote.h"
#include "dc_matrix/layout.h"
#include "dc_matrix/overlap.h"

namespace sf95c::dc {
namespace {

using ir::Expr;

/// That some side of the box is no longer than the step by which this loop alone moves it; or absent.
Expr test_of_own_box(const Reference& box, std::size_t loop, const Schedule& schedule, Matrix& matrix) {
  const Nest& loops = schedule.parts.front().loops;
  const ir::Changes& changes = matrix.dependences.changes_in(*loops.front());
  const ir::Do& mover = *loops[loop]->as<ir::Do>();
  for (const ir::Stmt* side : std::span(box.nest).subspan(schedule.host_loops.size() + loops.size())) {
    const Expr& first = side->as<ir::Do>()->first;
    const std::int64_t pace = ir::affine_form(first).coefficient_of(mover.counter);
    if (pace != 0 && changes.is_invariant(ir::tidy(first - mover.counter * ir::wide(pace))))
      return ir::combine(ir::Op::less_equal, part_of({side}).trips.front(),
                         ir::wide(std::abs(pace * mover.step.integer().value_or(1))));
  }
  return {};
}

}  // namespace

Result<std::vector<Expr>> check_boxes(std::span<const MovedBox> boxes, const Schedule& schedule,
                                      Matrix& matrix) {
  const ir::Program& program = matrix.program;
  Dependences& dependences = matrix.dependences;
  const Part& part = schedule.parts.front();
  std::vector<Expr> tests;
  for (const auto& [name, box] : boxes) {
    for (const MovedBox& other : boxes) {
      // The test of the loop's independence has compared the names of different arrays.
      if (box.is_write && &other.elements != &box && other.name.variable() == name.variable() &&
          dependences.may_overlap(box, other.elements) &&
          dependences.in_one_run(schedule.statements, box, other.elements))
        return obstacle_in_box(name, "lie in several boxes, which may overlap", program);
    }
    for (std::size_t loop = 0; box.is_write && !box.is_whole_array && loop < part.loops.size(); ++loop) {
      if (!dependences.may_be_carried_by(*part.loops[loop], box, box)) continue;
      const Expr& test = tests.emplace_back(test_of_own_box(box, loop, schedule, matrix));
      if (!test || test.integer() == 0) return obstacle_in_box(name, "may be those of another", program);
    }
  }
  return tests;
}

std::vector<Expr> tests_of_gaps(Site load, const Schedule& schedule, const ir::Program& program) {
  const Use& loaded = schedule.use(load);
  std::vector<Expr> tests;
  for (const Site site : schedule.sites()) {
    const Use& use = schedule.use(site);
    if (!use.stores || use.access.array == loaded.access.array ||
        !ir::may_alias(program, use.access.array, loaded.access.array))
      continue;
    const Expr apart = test_of_aliasing(use.element, loaded.element, program);
    tests.push_back(apart ? apart : ir::integer(0));
  }
  return tests;
}

bool lies_among_others(ir::VariableId array, const Schedule& schedule, const ir::Program& program) {
  return std::ranges::any_of(schedule.sites(), [&](Site other) {
    return are_interleaved(program, array, schedule.use(other).access.array);
  });
}

bool can_repeat(int part, const Schedule& schedule, const ir::Program& program) {
  const std::vector<Site> sites = schedule.sites();
  const auto is_loaded_and_stored = [&](Site store) {
    return store.part == part && schedule.use(store).stores && std::ranges::any_of(sites, [&](Site load) {
             const Use& use = schedule.use(load);
             return use.loads && !use.feed &&
                    ir::may_alias(program, use.access.array, schedule.use(store).access.array);
           });
  };
  return std::ranges::none_of(sites, is_loaded_and_stored);
}

Obstacle obstacle_in_box(const Expr& name, std::string_view why, const ir::Program& program) {
  return {fmt::format("the elements of {} that one iteration uses {}", ir::to_source(name, program), why),
          {},
          {name.location()}};
}

}  // namespace sf95c::dc
