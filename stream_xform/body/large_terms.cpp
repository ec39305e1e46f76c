#include "stream_xform/body/large_terms.h"

#include <utility>

#include "core/ir/edit.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Op;

Expr is_large(const Expr& term) {
  return ir::apply(Op::greater_equal,
                   {ir::apply(Op::abs, {term}), ir::real(least_large_term(term.type()), term.type())});
}

Expr with_terms(const Expr& sum, const Expr& home, const ir::Replace& replace) {
  if (sum == home) return sum;
  if (accumulation(sum, home) != Op::add) return replace(sum);
  return sum.with_operands(
      {with_terms(sum.operands()[0], home, replace), with_terms(sum.operands()[1], home, replace)});
}

/// `replace` may add statements to the block, which go before the sum.
template <class Replace>
void replace_terms(ir::Block& block, const std::set<ir::VariableId>& sums, const Replace& replace) {
  ir::Block result;
  for (ir::Stmt& stmt : block) {
    for (ir::Block* inner : ir::blocks_of(stmt)) replace_terms(*inner, sums, replace);
    auto* assign = std::get_if<ir::Assign>(&stmt.what);
    if (assign != nullptr && sums.contains(assign->target.variable())) {
      assign->value = with_terms(assign->value, assign->target,
                                 [&](const Expr& term) { return replace(term, result, stmt.location); });
    }
    result.push_back(std::move(stmt));
  }
  block = std::move(result);
}

}  // namespace

std::optional<Op> accumulation(const Expr& value, const Expr& home) {
  if (value.kind() != Expr::Kind::operation) return std::nullopt;
  const Op op = value.op() == Op::subtract ? Op::add : value.op();
  if (op != Op::add && op != Op::min && op != Op::max && op != Op::bit_or) return std::nullopt;
  for (int side = 0; side < (value.op() == Op::subtract ? 1 : 2); ++side) {
    const Expr& operand = value.operands()[side];
    if (operand == home || accumulation(operand, home) == op) return op;
  }
  return std::nullopt;
}

bool is_real_sum(const ir::Stmt& stmt) {
  const auto* assign = stmt.as<ir::Assign>();
  return assign != nullptr && isa::is_real(assign->target.type()) &&
         accumulation(assign->value, assign->target) == Op::add;
}

void skip_large_terms(ir::Block& block, const std::set<ir::VariableId>& sums, const Expr& skipped) {
  replace_terms(block, sums, [&](const Expr& term, ir::Block& before, ir::Location location) {
    const Expr large = is_large(term);
    if (large.integer() != 0)
      before.push_back({ir::Assign{skipped, ir::apply(Op::bit_or, {skipped, large})}, location});
    return ir::select(large, ir::real(0, term.type()), term);
  });
}

void skip_small_terms(ir::Block& block, const std::set<ir::VariableId>& sums) {
  replace_terms(block, sums, [&](const Expr& term, ir::Block& /*before*/, ir::Location /*location*/) {
    return ir::select(is_large(term), term, ir::real(0, term.type()));
  });
}

ir::Stmt if_skipped(const Expr& skipped, ir::Block statements, ir::Location location) {
  return {ir::If{ir::logical_not(skipped), {}, std::move(statements), true}, location};
}

}  // namespace sf95c::xform
