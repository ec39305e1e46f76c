#include "core/ir/range.h"

#include <algorithm>

#include "core/ir/affine.h"

namespace sf95c::ir {
namespace {

constexpr int most_nodes_in_a_bound = 100;

Range between(const Expr& low, const Expr& high, const Expr& step) {
  const Range range{tidy(low), tidy(high), tidy(step)};
  if (is_too_long(range.low) || is_too_long(range.high) || is_too_long(range.step)) return {};
  return range.is_exact() ? Range{range.low, range.low, wide(0)} : range;
}

Expr common_step(const Range& a, const Range& b) {
  return a.is_exact() ? b.step : b.is_exact() || a.step == b.step ? a.step : wide(1);
}

Range scaled(const Range& range, const Expr& factor) {
  const Expr one = range.low * factor;
  const Expr other = range.high * factor;
  const Expr step = range.step * apply(Op::abs, {factor});
  if (range.is_exact()) return exactly(one);
  if (factor.is_constant())
    return factor.integer() < 0 ? between(other, one, step) : between(one, other, step);
  return between(combine(Op::min, one, other), combine(Op::max, one, other), step);
}

bool is_truth(const Expr& expr) {
  return expr.kind() == Expr::Kind::operation && expr.op() >= Op::equal && expr.op() <= Op::logical_or;
}

Expr narrowed(const Expr& value, Type type) {
  return value.is(Op::to_i64) && value.operation_type() == type ? value.operands()[0] : convert(value, type);
}

Range of_exact_operands(const Expr& expr, const std::vector<Range>& ranges) {
  const bool divides = expr.is(Op::divide) || expr.is(Op::remainder);
  if (divides && ranges[1].low.integer().value_or(0) == 0) return {};
  if (isa::is_comparison(expr.op())) return exactly(compare(expr.op(), ranges[0].low, ranges[1].low));
  std::vector<Expr> operands;
  for (std::size_t i = 0; i < ranges.size(); ++i)
    operands.push_back(narrowed(ranges[i].low, expr.operands()[i].type()));
  return exactly(expr.with_operands(std::move(operands)));
}

}  // namespace

bool is_too_long(const Expr& expr) {
  int nodes = 0;
  for_each_node(expr, [&](const Expr&) { ++nodes; });
  return nodes > most_nodes_in_a_bound;
}

Expr compare(Op op, const Expr& a, const Expr& b) {
  if (op == Op::not_equal && b.integer() == 0 && a.is(Op::to_i64) && is_truth(a.operands()[0]))
    return a.operands()[0];
  const Affine gap = affine_form(a - b);
  if (gap.terms.empty()) return apply(op, {wide(gap.constant), wide(0)});
  return combine(op, tidy(convert(a, Type::i64) - b), wide(0));
}

Range exactly(const Expr& value) {
  if (isa::is_real(value.type())) return {};
  const Expr widened = convert(value, Type::i64);
  return between(widened, widened, wide(0));
}

Range operator+(const Range& a, const Range& b) {
  return a && b ? between(a.low + b.low, a.high + b.high, common_step(a, b)) : Range{};
}

Range operator*(const Range& a, const Range& b) {
  if (!a || !b) return {};
  if (b.is_exact()) return scaled(a, b.low);
  return a.is_exact() ? scaled(b, a.low) : Range{};
}

Range hull(const Range& a, const Range& b) {
  if (!a || !b) return {};
  if (a == b) return a;
  return between(combine(Op::min, a.low, b.low), combine(Op::max, a.high, b.high),
                 a.low == b.low ? common_step(a, b) : wide(1));
}

Range range_of(const Expr& expr, const RangeOfLeaf& of_leaf) {
  if (!expr || isa::is_real(expr.type())) return {};
  if (expr.is_constant()) return exactly(expr);
  if (expr.kind() != Expr::Kind::operation) return of_leaf(expr);
  std::vector<Range> ranges;
  for (const Expr& operand : expr.operands()) ranges.push_back(range_of(operand, of_leaf));
  const Range& a = ranges.front();
  const Range& b = ranges.back();
  if (expr.is(Op::add)) return a + b;
  if (expr.is(Op::subtract)) return a + b * exactly(wide(-1));
  if (expr.is(Op::negate)) return a * exactly(wide(-1));
  if (expr.is(Op::multiply)) return a * b;
  if (expr.is(Op::to_i64)) return a;
  if (expr.is(Op::select) && a && a.low.is_constant()) return ranges[a.low.bits() != 0 ? 1 : 2];
  if ((expr.is(Op::min) || expr.is(Op::max)) && a && b)
    return between(combine(expr.op(), a.low, b.low), combine(expr.op(), a.high, b.high), wide(1));
  if (std::ranges::all_of(ranges, &Range::is_exact)) return of_exact_operands(expr, ranges);
  if (expr.is(Op::divide) && a && b.is_exact() && b.low.integer() > 0)
    return between(a.low / b.low, a.high / b.low, wide(1));
  return expr.is(Op::select) ? hull(ranges[1], b) : Range{};
}

Range range_of_trip(const Do& loop, const RangeOfLeaf& of_leaf) {
  const Range step = range_of(loop.step, of_leaf);
  const Range span = range_of(loop.last - loop.first, of_leaf);
  if (!span || !step.is_exact()) return {};
  if (step.low.is_constant()) {
    if (step.low.bits() == 0) return {};
    return between(wide(0), (step.low.integer() > 0 ? span.high : span.low) / step.low, wide(1));
  }
  if (!span.is_exact()) return {};
  const Expr size = combine(Op::max, apply(Op::abs, {step.low}), wide(1));
  return between(wide(0), apply(Op::abs, {span.low}) / size, wide(1));
}

Range range_of_counter(const Do& loop, const RangeOfLeaf& of_leaf) {
  const Range first = range_of(loop.first, of_leaf);
  const Range last = range_of(loop.last, of_leaf);
  const Range step = range_of(loop.step, of_leaf);
  if (!first || !last) return {};
  if (first.is_exact() && step.is_exact()) {
    if (Range range = first + range_of_trip(loop, of_leaf) * step) return range;
  }
  if (!step.is_exact() || !step.low.is_constant())
    return between(combine(Op::min, first.low, last.low), combine(Op::max, first.high, last.high), wide(1));
  return step.low.integer() > 0 ? between(first.low, last.high, wide(1))
                                : between(last.low, first.high, wide(1));
}

}  // namespace sf95c::ir
