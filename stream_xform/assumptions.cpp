#include "stream_xform/assumptions.h"

#include <algorithm>

#include "backend/plan/thresholds.h"
#include "backend/time_model/history.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Op;

}  // namespace

Assumptions::Assumptions(const dc::Region& region, std::int64_t least, std::int64_t most, plan::Model& model)
    : program_(&model.program),
      statements_(region.statements),
      all_(std::in_place, model.program, statements_),
      least_(least),
      most_(most) {
  for (const ir::Stmt& each : statements_) changes_.emplace_back(model.program, ir::Statements{&each, 1});
  for (int sample = 0; sample < plan::thresholds::sizes_sampled; ++sample) {
    const plan::Guess guess{most - (most - least) * sample / (plan::thresholds::sizes_sampled - 1), sample};
    samples_.push_back(model.history.values_before(statements_.front(), region.procedure, guess));
  }
}

Expr Assumptions::at_entry(Expr expr, const ir::Stmt& at) const {
  if (samples_.empty()) return {};
  const auto holder = std::ranges::find_if(statements_, [&](const ir::Stmt& each) {
    return ir::holds({&each, 1}, at);
  });
  const bool has_jumps =
      std::ranges::any_of(statements_, [](const ir::Stmt& each) { return each.as<ir::Label>() != nullptr; });
  const ir::Changes& all = all_.value();
  if (has_jumps && !all.is_invariant(expr)) return {};
  if (!changes_[holder - statements_.begin()].is_invariant(expr)) return {};
  for (auto stmt = holder; stmt != statements_.begin() && !all.is_invariant(expr);) {
    if (changes_[--stmt - statements_.begin()].is_invariant(expr)) continue;
    const auto* assign = stmt->as<ir::Assign>();
    if (assign == nullptr || assign->target.is_element() ||
        program_->variables[assign->target.variable()].has_aliases)
      return {};
    expr = ir::rewrite(expr, [&](const Expr& node) { return node == assign->target ? assign->value : node; });
  }
  bool is_scalar = true;
  ir::for_each_node(expr, [&](const Expr& node) {
    is_scalar = is_scalar && !node.is_element() && node.kind() != Expr::Kind::address;
  });
  return is_scalar ? expr : Expr{};
}

void Assumptions::add(const Expr& condition) {
  if (std::ranges::count(conditions_, condition) == 0) conditions_.push_back(condition);
}

std::optional<std::int64_t> Assumptions::bound(const Expr& expr, const ir::Stmt& at) {
  const Expr known = expr.is_constant() ? expr : at_entry(expr, at);
  if (!known || known.is_constant()) return known ? known.integer() : std::nullopt;
  std::int64_t most = samples_.front().of(known).integer();
  if (most < most_ / plan::thresholds::cancelled_size_parts) most = most_;
  add(ir::combine(Op::less_equal, known, ir::integer(most, ir::Type::i64)));
  return most;
}

Expr Assumptions::assume(const Expr& condition, const ir::Stmt& at) {
  if (condition.is_constant() || samples_.empty()) return condition;
  if (condition.is(Op::logical_and)) {
    const Expr first = assume(condition.operands()[0], at);
    return both(first, assume(condition.operands()[1], at));
  }
  const Expr known = at_entry(condition, at);
  if (!known ||
      std::ranges::any_of(samples_, [&](const plan::Values& each) { return each.of(known).bits == 0; }))
    return condition;
  add(known);
  return ir::integer(1);
}

Expr Assumptions::settle(const Expr& expr, const ir::Stmt& at) {
  return ir::rewrite(expr, [&](const Expr& node) {
    const Expr known = node.is_read() && !isa::is_real(node.type()) ? at_entry(node, at) : Expr{};
    if (!known) return node;
    const Expr value = ir::integer(samples_.front().of(known).integer(), node.type());
    return assume(ir::combine(Op::equal, node, value), at).is_constant() ? value : node;
  });
}

Expr Assumptions::guard() const {
  std::vector<Expr> tests;
  for (const Expr& each : conditions_) tests.insert(tests.end(), {is_safe(each, *program_), each});
  return ir::all_of(tests);
}

}  // namespace sf95c::xform
