#include "stream_xform/conditions.h"
#include <algorithm>
#include <map>
#include "core/ir/aliasing.h"
#include "core/ir/byte_lattice.h"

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

Expr test_of_aliasing(const Expr& a, const Expr& b, std::span<const ir::Stmt* const> loops,
                      const ir::Changes& changes, const ir::Program& program) {
  const auto [one, other] =
      std::minmax(a, b, [](const Expr& x, const Expr& y) { return x.variable() < y.variable(); });
  if (one.variable() == other.variable() || !ir::may_alias(program, one.variable(), other.variable()) ||
      (program.variables[one.variable()].home && program.variables[other.variable()].home))
    return {};
  std::map<ir::VariableId, ir::Range> counters;
  const ir::RangeOfLeaf of_leaf = [&](const Expr& leaf) {
    if (const auto counter = counters.find(leaf.variable()); counter != counters.end())
      return counter->second;
    return changes.is_invariant(leaf) ? ir::exactly(leaf) : ir::Range{};
  };
  for (const ir::Stmt* each : loops) {
    const ir::Do& loop = *each->as<ir::Do>();
    counters.emplace(loop.counter.variable(), ir::range_of_counter(loop, of_leaf));
  }
  const auto bytes_of = [&](const Expr& element) -> std::optional<ir::ByteLattice> {
    const std::optional<ir::Placed> placed = ir::place_of(program, element.variable(), of_leaf);
    if (!placed) return std::nullopt;
    std::vector<ir::Range> subscripts;
    for (const Expr& each : element.operands()) subscripts.push_back(ir::range_of(each, of_leaf));
    if (program.variables[element.variable()].is_mixed()) subscripts.front() = {};
    return placed->bytes_at(subscripts);
  };
  Expr whole = test_of_aliasing(one, other, program);
  const std::optional<ir::ByteLattice> first = bytes_of(one);
  const std::optional<ir::ByteLattice> second = bytes_of(other);
  const Expr parts = first && second ? ir::are_apart(*first, *second) : ir::integer(0);
  if (parts.integer() == 0) return whole;
  return ir::or_else(whole ? whole : ir::integer(0), both(is_safe(parts, program), parts));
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
