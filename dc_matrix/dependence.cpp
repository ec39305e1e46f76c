#include "dc_matrix/dependence.h"

#include <algorithm>
#include <optional>

#include "core/ir/affine.h"
#include "dc_matrix/instances.h"
#include "dc_matrix/layout.h"

namespace sf95c::dc {

bool have_own_elements(const Reference& a, const Reference& b, const ir::Expr& counter,
                       const ir::Changes& changes) {
  if (a.element.variable() != b.element.variable() || a.is_whole_array || b.is_whole_array) return false;
  if (are_other_fields(a.element, b.element)) return !changes.moves(a.element.variable());
  const auto is_counted = [&](const ir::Expr& subscript, const ir::Expr& other) {
    if (subscript.is_constant() || other.is_constant()) return false;
    if (subscript == counter && other == counter) return true;
    const std::int64_t pace = ir::affine_form(subscript).coefficient_of(counter);
    return pace != 0 && ir::constant_difference(subscript, other) == 0 &&
           changes.is_invariant(ir::tidy(subscript - counter * ir::integer(pace, counter.type())));
  };
  // Outer loops usually count the last subscripts.
  for (std::size_t d = a.element.operands().size(); d-- > 0;) {
    if (is_counted(a.element.operands()[d], b.element.operands()[d]))
      return !changes.moves(a.element.variable());
  }
  return false;
}

std::optional<bool> are_same(const ir::Expr& a, const ir::Expr& b, const ir::Program& program) {
  if (!ir::may_alias(program, a.variable(), b.variable())) return false;
  if (a.variable() != b.variable() || program.variables[a.variable()].is_mixed()) return std::nullopt;
  std::optional<bool> answer = true;
  for (std::size_t d = 0; d < a.operands().size(); ++d) {
    const std::optional<std::int64_t> gap = ir::constant_difference(a.operands()[d], b.operands()[d]);
    if (gap.value_or(0) != 0) return false;
    if (!gap) answer.reset();
  }
  return answer;
}

const ir::Changes& Dependences::changes_in(const ir::Stmt& loop) {
  return changes_in({&loop, 1});
}

const ir::Changes& Dependences::changes_in(ir::Statements statements) {
  return changes_.try_emplace({statements.data(), statements.size()}, program_, statements).first->second;
}

Dependences::Scope Dependences::scope_of(const ir::Stmt& loop, const Reference& inside) {
  return {changes_in(loop),
          static_cast<std::size_t>(std::ranges::find(inside.nest, &loop) - inside.nest.begin())};
}

bool Dependences::may_overlap(const Reference& a, const Reference& b) const {
  const ir::VariableId array = a.element.variable();
  if (a.is_whole_array || b.is_whole_array) return true;
  if (array != b.element.variable()) return ir::may_alias(program_, array, b.element.variable());
  return !are_other_fields(a.element, b.element) || region_changes_.moves(array);
}

bool Dependences::may_share_bytes(ir::VariableId one, ir::VariableId other) const {
  return ir::may_alias(program_, one, other) || are_interleaved(program_, one, other);
}

bool Dependences::anywhere(const Reference& a, const Reference& b) {
  return may_meet({region_changes_}, Order::any, a, b);
}

bool Dependences::in_one_run(ir::Statements statements, const Reference& a, const Reference& b) {
  const auto is_inside = [&](const ir::Stmt* loop) { return ir::holds(statements, *loop); };
  // A stand-in for one of the statements is not among them, and neither are the loops in it.
  const auto is_around = [&](const ir::Stmt* loop) {
    return !is_inside(loop) && ir::holds({loop, 1}, statements[0]);
  };
  const auto depth = std::ranges::find_if_not(a.nest, is_around) - a.nest.begin();
  return may_meet({changes_in(statements), static_cast<std::size_t>(depth)}, Order::any, a, b);
}

bool Dependences::within_iteration(const ir::Stmt& loop, const Reference& a, const Reference& b) {
  return may_meet(scope_of(loop, a), loop.as<ir::Do>() != nullptr ? Order::same : Order::any, a, b);
}

bool Dependences::carried_by(const ir::Stmt& loop, const Reference& earlier, const Reference& later) {
  // The promise is not about scalars, and a component of a record is an element too.
  const auto is_scalar = [](const Reference& each) {
    return std::ranges::all_of(each.element.operands(), &ir::Expr::is_constant);
  };
  const bool is_promised = !is_scalar(earlier) && !is_scalar(later) &&
                           program_.directive(ir::Directive::Kind::independent, loop) != nullptr;
  return !is_promised && may_be_carried_by(loop, earlier, later);
}

bool Dependences::may_be_carried_by(const ir::Stmt& loop, const Reference& earlier, const Reference& later) {
  const auto* counted = loop.as<ir::Do>();
  if (counted == nullptr) return may_meet(scope_of(loop, earlier), Order::any, earlier, later);
  if (have_own_elements(earlier, later, counted->counter, changes_in(loop))) return false;
  const std::int64_t step = counted->step.integer().value_or(0);
  return (step >= 0 && may_meet(scope_of(loop, earlier), Order::counter_rises, earlier, later)) ||
         (step <= 0 && may_meet(scope_of(loop, earlier), Order::counter_falls, earlier, later));
}

bool Dependences::may_meet(Scope run, Order order, const Reference& a, const Reference& b) {
  const ir::VariableId array = a.element.variable();
  if (!ir::may_alias(program_, array, b.element.variable()))
    return (a.is_whole_array || b.is_whole_array) && are_interleaved(program_, array, b.element.variable());
  const auto& [scope, depth] = run;
  if (array != b.element.variable() || scope.moves(array) || a.is_whole_array || b.is_whole_array)
    return true;
  if (are_other_fields(a.element, b.element)) return false;

  Instances pairs(scope);
  for (const ir::Stmt* outer : std::span(a.nest).first(depth)) {
    // The bounds of a loop around the scope still hold, unless that loop has changed what they were made of.
    const auto* counted = outer->as<ir::Do>();
    if (counted != nullptr && changes_in(*outer).is_invariant(counted->first) &&
        changes_in(*outer).is_invariant(counted->last)) {
      if (const auto counter = pairs.row(counted->counter, {})) pairs.bound(*counted, *counter, {});
    }
  }
  const auto instance_of = [&](const Reference& reference) {
    Instances::Counters counters;
    for (const ir::Stmt* inner : std::span(reference.nest).subspan(run.depth)) {
      if (const auto* counted = inner->as<ir::Do>()) pairs.enter(*counted, counters);
    }
    return counters;
  };
  const Instances::Counters first = instance_of(a);
  const Instances::Counters second = instance_of(b);

  if (order != Order::any) {
    const ir::VariableId counter = a.nest[depth]->as<ir::Do>()->counter.variable();
    const int sign = order == Order::counter_falls ? -1 : 1;
    const Row later{order == Order::same ? 0 : -1, {{second.at(counter), sign}, {first.at(counter), -sign}}};
    (order == Order::same ? pairs.set.equalities : pairs.set.inequalities).push_back(later);
  }
  for (std::size_t d = 0; d < a.element.operands().size(); ++d) {
    std::optional<Row> one = pairs.row(a.element.operands()[d], first);
    const std::optional<Row> other = pairs.row(b.element.operands()[d], second);
    if (one && other) pairs.set.equalities.push_back(one->add(*other, -1));
  }
  return !solver_.proves_empty(pairs.set);
}

}  // namespace sf95c::dc
