#include "stream_xform/fine/triangles.h"

#include <algorithm>

#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "dc_matrix/clamps.h"

namespace sf95c::xform {

void count_subscripts(ir::Do& loop, const ir::Changes& changes, const ir::Program& program) {
  for (const dc::Reference& each : dc::region_of(program, loop.body).references) {
    for (const ir::Expr& subscript : each.element.operands()) {
      if (ir::affine_form(subscript).coefficient_of(loop.counter) != 1) continue;
      const ir::Expr shift = ir::convert(ir::tidy(subscript - loop.counter), loop.counter.type());
      const ir::Expr first = ir::tidy(loop.first + shift);
      const ir::Expr last = ir::tidy(loop.last + shift);
      const bool keeps_an_end = changes.is_invariant(first) || changes.is_invariant(last);
      const ir::Stmt whole{loop};
      if (changes.is_invariant(shift) || !keeps_an_end ||
          !ir::Changes(program, {&whole, 1}).is_invariant(shift))
        return;
      ir::substitute(loop.body, loop.counter, loop.counter - shift);
      ir::rewrite(loop.body, [](const ir::Expr& node) {
        std::vector<ir::Expr> subscripts = node.operands();
        for (ir::Expr& own : subscripts) own = node.is_element() ? ir::tidy(own) : own;
        return node.is_element() ? node.with_operands(std::move(subscripts)) : node;
      });
      loop.first = first;
      loop.last = last;
      return;
    }
  }
}

std::optional<CountedNest> count_trips(const ir::Stmt& outermost, const Context& context) {
  const std::size_t depth = dc::perfect_loops(outermost).size();
  const ir::Changes changes(context.program, {&outermost, 1});
  CountedNest counted{outermost};
  dc::Nest outer;
  bool has_changed = false;
  for (ir::Stmt* stmt = &counted.nest; outer.size() < depth && depth > 1;) {
    auto& loop = std::get<ir::Do>(stmt->what);
    const auto trips_at = [&](int side) {
      const ir::Expr span = dc::furthest(loop.last - loop.first, outer, side);
      const bool is_steady = span && changes.is_invariant(span) && changes.is_invariant(loop.step) &&
                             ir::Changes(context.program, {stmt, 1}).is_invariant(loop.first);
      return is_steady ? ir::trip_count(ir::integer(0, span.type()), span, loop.step) : ir::Expr{};
    };
    const bool moves = !changes.is_invariant(loop.first) || !changes.is_invariant(loop.last);
    if (!loop.step.is_constant() || (moves && std::abs(*loop.step.integer()) > 1)) {
      const ir::Expr trips = trips_at(-1);
      const ir::Expr most = trips_at(1);
      const ir::Expr is_even = !trips || !most ? ir::integer(0)
                               : trips == most ? ir::integer(1)
                                               : ir::combine(ir::Op::equal, trips, most);
      if (is_even.integer() == 0 || context.liveness.is_live_after(outermost, loop.counter.variable()))
        return std::nullopt;
      if (!is_even.is_constant())
        counted.tests.push_back(ir::both(ir::is_safe(is_even, context.program), is_even));
      const ir::Type type = loop.counter.type();
      ir::substitute(loop.body, loop.counter, loop.first + loop.counter * loop.step);
      loop.last = ir::convert(trips - ir::wide(1), type);
      loop.first = ir::integer(0, type);
      loop.step = ir::integer(1, type);
      has_changed = true;
    }
    outer.push_back(stmt);
    stmt = loop.body.data();
  }
  return has_changed ? std::optional(std::move(counted)) : std::nullopt;
}

std::optional<ir::Stmt> make_rectangular(const ir::Stmt& outermost, const Context& context) {
  const ir::Changes changes(context.program, {&outermost, 1});
  const auto is_steady = [&](const ir::Expr& bound) { return bound && changes.is_invariant(bound); };
  const auto is_rectangular = [&](const ir::Stmt* loop) {
    return std::ranges::all_of(ir::inputs_of(*loop), is_steady);
  };
  if (std::ranges::all_of(dc::perfect_loops(outermost), is_rectangular)) return std::nullopt;

  ir::Stmt copy = outermost;
  ir::Expr is_inside = ir::integer(1);
  dc::Nest outer;
  ir::Block* body = nullptr;
  for (ir::Stmt* stmt = &copy; outer.size() < dc::perfect_loops(outermost).size(); stmt = body->data()) {
    auto& loop = std::get<ir::Do>(stmt->what);
    const ir::Type type = loop.counter.type();
    const ir::Expr span = ir::tidy(loop.last - loop.first);
    if (!outer.empty() && context.liveness.is_live_after(outermost, loop.counter.variable()))
      return std::nullopt;
    if (!ir::Changes(context.program, {stmt, 1}).is_invariant(loop.first)) return std::nullopt;
    if (!is_rectangular(stmt) && is_steady(span)) {
      ir::substitute(loop.body, loop.counter, loop.counter + loop.first);
      loop.first = ir::integer(0, type);
      loop.last = ir::convert(span, type);
    } else if (!is_rectangular(stmt) && context.program.variables[loop.counter.variable()].is_temporary) {
      count_subscripts(loop, changes, context.program);
    }
    for (const int end : {-1, 1}) {
      ir::Expr& bound = end < 0 ? loop.first : loop.last;
      if (is_steady(bound)) continue;
      const std::int64_t step = loop.step.integer().value_or(0);
      const int side = step > 0 ? end : -end;
      const ir::Expr furthest = dc::furthest(bound, outer, side);
      if (std::abs(step) != 1 || !is_steady(furthest)) return std::nullopt;
      is_inside = both(
          is_inside, ir::combine(side > 0 ? ir::Op::less_equal : ir::Op::greater_equal, loop.counter, bound));
      bound = ir::convert(furthest, type);
    }
    outer.push_back(stmt);
    body = &loop.body;
  }
  if (!is_inside.is_constant()) *body = {{ir::If{is_inside, *body}, outer.back()->location, true}};
  return copy;
}

}  // namespace sf95c::xform
