#include "core/ir/conditions.h"
#include <algorithm>
#include "core/isa/transfer.h"

namespace sf95c::ir {

Expr both(const Expr& a, const Expr& b) {
  if (a.type() == Type::i32 && b.type() == Type::i32 && (a.integer() == 1 || b.integer() == 1))
    return a.integer() == 1 ? b : a;  // as most tests of safety are
  return apply(Op::logical_and, {a, b});
}

Expr is_not_zero(const Expr& value) {
  return combine(Op::not_equal, value, integer(0));
}

Expr is_within(const Expr& subscript, const Dimension& dimension) {
  if (!dimension.upper) return integer(1);
  return both(combine(Op::less_equal, dimension.lower, subscript),
              combine(Op::less_equal, subscript, dimension.upper));
}

Expr can_be_reached(const Expr& subscript, const Variable& array, std::size_t dimension,
                    const Program& program) {
  const Dimension& bounds = array.dimensions[dimension];
  if (bounds.upper) return is_within(subscript, bounds);
  const Expr start = array.base + (convert(subscript, Type::i64) - bounds.lower) * bounds.stride;
  return both(combine(Op::less_equal, wide(isa::first_address), start),
              combine(Op::less_equal, start + bounds.stride, wide(program.memory_bytes)));
}

Expr exists(const Variable& variable, const Program& program) {
  if (variable.storage != Storage::view) return integer(1);
  Expr has_address = both(is_safe(variable.base, program), is_not_zero(variable.base));
  if (!variable.may_be_misaligned) return has_address;
  const Expr excess = combine(Op::bit_and, variable.base, integer(isa::size_of(variable.type) - 1));
  return both(has_address, combine(Op::equal, excess, integer(0)));
}

Expr is_safe(const Expr& expr, const Program& program) {
  const std::vector<Expr>& operands = expr.operands();
  const auto operand = [&](int index) { return is_safe(operands[index], program); };
  const auto either = [&](const Expr& if_true, const Expr& if_false) {
    return both(operand(0), if_true == if_false ? if_true : select(operands[0], if_true, if_false));
  };
  if (expr.is(Op::select)) return either(operand(1), operand(2));
  if (expr.is(Op::logical_and)) return either(operand(1), integer(1));
  if (expr.is(Op::logical_or)) return either(integer(1), operand(1));

  Expr safe = integer(1);
  for (int i = 0; i < std::ssize(operands); ++i) safe = both(safe, operand(i));
  if ((expr.is(Op::divide) || expr.is(Op::remainder)) && !isa::is_real(expr.type())) {
    return both(safe, is_not_zero(operands[1]));
  }
  if (!expr.is_read()) return safe;
  const Variable& variable = program.variables[expr.variable()];
  safe = both(safe, exists(variable, program));
  for (std::size_t d = 0; d < operands.size(); ++d)
    safe = both(safe, variable.base ? can_be_reached(operands[d], variable, d, program)
                                    : is_within(operands[d], variable.dimensions[d]));
  return safe;
}

Expr with_value(const Expr& expr, const Expr& scalar, const Expr& value) {
  if (expr == scalar) return convert(value, scalar.type());
  return map_operands(expr, [&](const Expr& operand) { return with_value(operand, scalar, value); });
}

Expr all_of(const std::vector<Expr>& conditions) {
  std::vector<Expr> distinct;
  for (std::vector<Expr> left(conditions.rbegin(), conditions.rend()); !left.empty();) {
    Expr each = std::move(left.back());
    left.pop_back();
    if (each.integer() == 0) return each;
    if (each.is(Op::logical_and)) {
      left.insert(left.end(), each.operands().rbegin(), each.operands().rend());
    } else if (std::ranges::count(distinct, each) == 0) {
      distinct.push_back(each);
    }
  }
  // `is_safe` repeats the first operand of a conjunction, so that one is the short one.
  Expr all = integer(1);
  for (auto each = distinct.rbegin(); each != distinct.rend(); ++each) all = both(*each, all);
  return all;
}

}  // namespace sf95c::ir
