#include "stream_xform/rewrite/unroll.h"

#include <fmt/format.h>

#include <algorithm>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "dc_matrix/region.h"

namespace sf95c::xform {
namespace {

/// Whether it only accumulates, over a window that slides with the loop around it.
bool is_filter(const ir::Program& program, const ir::Stmt& loop, const ir::Do& outer) {
  const ir::Expr& counter = loop.as<ir::Do>()->counter;
  bool slides = false;
  for (const dc::Reference& reference : dc::region_of(program, {&loop, 1}).references) {
    if (reference.is_write && ir::depends_on(program, reference.element, counter.variable())) return false;
    for (const ir::Expr& subscript : reference.element.operands()) {
      const ir::Affine form = ir::affine_form(subscript);
      slides = slides || (form.coefficient_of(counter) != 0 && form.coefficient_of(outer.counter) != 0);
    }
  }
  return slides;
}

/// The furthest that a bound such as max(-2, 1-i) can reach.
ir::Expr unclamped(const ir::Expr& bound, ir::Op clamp) {
  if (!bound.is(clamp)) return bound;
  const auto constant = std::ranges::find_if(bound.operands(), &ir::Expr::is_constant);
  return constant != bound.operands().end() ? *constant : bound;
}

/// The lowest and the highest counter; as they stand, unless the loop counts up by one between clamps.
std::pair<ir::Expr, ir::Expr> reach_of(const ir::Do& loop) {
  if (loop.step.integer() != 1 || ir::constant_difference(loop.last, loop.first))
    return {loop.first, loop.last};
  return {unclamped(loop.first, ir::Op::max), unclamped(loop.last, ir::Op::min)};
}

/// Whether the loop runs with this value of its counter, which lies within its reach.
ir::Expr runs_with(const ir::Do& loop, const ir::Expr& counter) {
  const auto [first, last] = reach_of(loop);
  const auto holds = [&](ir::Op test, const ir::Expr& bound, const ir::Expr& furthest) {
    if (bound == furthest) return ir::integer(1);
    return ir::combine(test, counter, bound.operands()[bound.operands()[0] == furthest ? 1 : 0]);
  };
  return both(holds(ir::Op::greater_equal, loop.first, first), holds(ir::Op::less_equal, loop.last, last));
}

struct Unroller {
  const ir::Program& program;
  ir::Procedure& procedure;
  ir::Diagnostics& remarks;

  std::optional<std::int64_t> trips_to_unroll(const ir::Stmt& stmt, const ir::Do* outer) const {
    const auto* loop = stmt.as<ir::Do>();
    if (loop == nullptr || !loop->step.is_constant()) return std::nullopt;
    const ir::Directive* asked = program.directive(ir::Directive::Kind::unroll, stmt);
    const auto applies = [&](const ir::Directive& each) {
      return each.kind != ir::Directive::Kind::kernel && each.applies_to(stmt.location);
    };
    if (asked == nullptr && (outer == nullptr || std::ranges::any_of(program.directives, applies)))
      return std::nullopt;
    if (!dc::is_innermost(stmt) || !dc::is_plain({&stmt, 1})) return std::nullopt;
    const auto [first, last] = reach_of(*loop);
    const std::optional<std::int64_t> span = ir::constant_difference(last, first);
    if (!span || !ir::Changes(program, {&stmt, 1}).is_invariant(loop->first + loop->last))
      return std::nullopt;
    const std::int64_t trips =
        std::max<std::int64_t>((*span + *loop->step.integer()) / *loop->step.integer(), 0);
    if (asked != nullptr)
      return trips <= std::min(asked->numbers[0], plan::thresholds::most_trips_asked) ? std::optional(trips)
                                                                                      : std::nullopt;

    const auto outputs = ir::trip_count(outer->first, outer->last, outer->step).integer();
    const bool may_be_long = first == loop->first && last == loop->last &&
                             (!outputs || *outputs >= plan::thresholds::least_outputs_per_tap * trips);
    if ((trips > plan::thresholds::most_taps && !may_be_long) ||
        trips * ir::count_statements(loop->body) > plan::thresholds::largest_short_loop)
      return std::nullopt;
    return trips <= plan::thresholds::longest_short_loop || is_filter(program, stmt, *outer)
               ? std::optional(trips)
               : std::nullopt;
  }

  /// `tiled` counts the loops, from this block in, to which a directive has given a tile size.
  void run(ir::Block& block, const ir::Do* outer, std::ptrdiff_t tiled) const {
    ir::Block result;
    for (ir::Stmt& stmt : block) {
      const auto* loop = stmt.as<ir::Do>();
      const ir::Directive* tile = program.directive(ir::Directive::Kind::tile, stmt);
      for (ir::Block* inner : ir::blocks_of(stmt))
        run(*inner, loop != nullptr ? loop : outer,
            (tile != nullptr ? std::ssize(tile->numbers) : tiled) - 1);
      const std::optional<std::int64_t> trips = trips_to_unroll(stmt, tiled > 0 ? nullptr : outer);
      if (!trips) {
        result.push_back(std::move(stmt));
        continue;
      }
      const auto counter_at = [&](std::int64_t trip) {
        return reach_of(*loop).first + loop->step * ir::integer(trip, loop->counter.type());
      };
      for (std::int64_t trip = 0; trip < *trips; ++trip) {
        ir::Block copy = ir::copy_of(loop->body, procedure);
        ir::substitute(copy, loop->counter, counter_at(trip));
        const ir::Expr runs = runs_with(*loop, counter_at(trip));
        if (runs.integer() != 1) copy = {{ir::If{runs, copy}, stmt.location, true}};
        std::ranges::move(copy, std::back_inserter(result));
      }
      const ir::Expr beyond =
          ir::tidy(loop->first + loop->step * ir::trip_count(loop->first, loop->last, loop->step));
      result.push_back(
          {ir::Assign{loop->counter, ir::convert(beyond, loop->counter.type())}, stmt.location, true});
      remarks.add({ir::Severity::remark, stmt.location,
                   fmt::format("a loop of {} iterations is unrolled here", *trips)});
    }
    block = std::move(result);
  }
};

}  // namespace

void unroll_short_loops(ir::Program& program, ir::Diagnostics& remarks) {
  for (ir::Procedure& procedure : program.procedures)
    Unroller{program, procedure, remarks}.run(procedure.body, nullptr, 0);
}

}  // namespace sf95c::xform
