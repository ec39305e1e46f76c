#include "stream_xform/conditions.h"
#include <algorithm>
#include "ir/aliasing.h"

namespace sf95c::xform {

using ir::Expr;
using ir::Op;

Expr both(const Expr& a, const Expr& b) {
  return ir::apply(Op::logical_and, {a, b});
}

Expr is_not_zero(const Expr& value) {
  return ir::combine(Op::not_equal, value, ir::integer(0));
}

Expr is_within(const Expr& subscript, const ir::Dimension& dimension) {
  if (!dimension.upper) return ir::integer(1);
  return both(ir::combine(Op::less_equal, dimension.lower, subscript),
              ir::combine(Op::less_equal, subscript, dimension.upper));
}

Expr exists(const ir::Variable& variable, const ir::Program& program) {
  if (variable.storage != ir::Storage::view) return ir::integer(1);
  Expr has_address = both(is_safe(variable.base, program), is_not_zero(variable.base));
  if (!variable.may_be_misaligned) return has_address;
  const Expr excess = ir::combine(Op::bit_and, variable.base, ir::integer(isa::size_of(variable.type) - 1));
  return both(has_address, ir::combine(Op::equal, excess, ir::integer(0)));
}

Expr test_of_aliasing(const Expr& a, const Expr& b, const ir::Program& program) {
  const auto [one, other] = std::minmax({a.variable(), b.variable()});
  const Expr test = ir::are_apart(program, one, other);
  return test.is_constant() ? Expr{} : both(is_safe(test, program), test);
}

Expr is_safe(const Expr& expr, const ir::Program& program) {
  const std::vector<Expr>& operands = expr.operands();
  const auto operand = [&](int index) { return is_safe(operands[index], program); };
  const auto either = [&](const Expr& if_true, const Expr& if_false) {
    return both(operand(0), if_true == if_false ? if_true : ir::select(operands[0], if_true, if_false));
  };
  if (expr.is(Op::select)) return either(operand(1), operand(2));
  if (expr.is(Op::logical_and)) return either(operand(1), ir::integer(1));
  if (expr.is(Op::logical_or)) return either(ir::integer(1), operand(1));

  Expr safe = ir::integer(1);
  for (int i = 0; i < std::ssize(operands); ++i) safe = both(safe, operand(i));
  if ((expr.is(Op::divide) || expr.is(Op::remainder)) && !isa::is_real(expr.type())) {
    return both(safe, is_not_zero(operands[1]));
  }
  if (!expr.is_read()) return safe;
  const ir::Variable& variable = program.variables[expr.variable()];
  safe = both(safe, exists(variable, program));
  for (std::size_t d = 0; d < operands.size(); ++d)
    safe = both(safe, is_within(operands[d], variable.dimensions[d]));
  return safe;
}

}  // namespace sf95c::xform
