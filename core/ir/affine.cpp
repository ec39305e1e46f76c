#include "core/ir/affine.h"

#include <algorithm>
#include <boost/range/algorithm_ext/erase.hpp>
#include <cstdlib>

namespace sf95c::ir {
namespace {

/// No subscript of an array in memory has a larger constant or coefficient. Beyond it the part stays an atom,
/// which keeps the sums here from overflowing.
constexpr double largest_number = 0x1p40;

/// Of an integer constant.
std::int64_t value_of(const Expr& constant) {
  return static_cast<std::int64_t>(constant.bits());
}

bool is_small(const Expr& expr, std::int64_t scale) {
  return expr.is_constant() && std::abs(static_cast<double>(value_of(expr)) * scale) < largest_number;
}

bool is_widening(const Expr& expr) {
  return expr.kind() == Expr::Kind::operation && expr.op() >= Op::to_i8 && expr.op() <= Op::to_i64 &&
         expr.operation_type() < expr.type();
}

void accumulate(Affine& sum, const Expr& expr, std::int64_t scale) {
  const std::vector<Expr>& operands = expr.operands();
  if (is_small(expr, scale)) {
    sum.constant += value_of(expr) * scale;
  } else if (expr.is(Op::add) || expr.is(Op::subtract)) {
    accumulate(sum, operands[0], scale);
    accumulate(sum, operands[1], expr.is(Op::add) ? scale : -scale);
  } else if (expr.is(Op::negate) || is_widening(expr)) {
    accumulate(sum, operands[0], expr.is(Op::negate) ? -scale : scale);
  } else if (expr.is(Op::multiply) && is_small(operands[0], scale)) {
    accumulate(sum, operands[1], value_of(operands[0]) * scale);
  } else if (expr.is(Op::multiply) && is_small(operands[1], scale)) {
    accumulate(sum, operands[0], value_of(operands[1]) * scale);
  } else if (const auto term = std::ranges::find(sum.terms, expr, &Affine::Term::atom);
             term != sum.terms.end()) {
    term->coefficient += scale;
  } else {
    sum.terms.push_back({expr, scale});
  }
}

}  // namespace

std::int64_t Affine::coefficient_of(const Expr& atom) const {
  const auto term = std::ranges::find(terms, atom, &Term::atom);
  return term == terms.end() ? 0 : term->coefficient;
}

Affine affine_form(const Expr& expr) {
  Affine sum;
  isa::is_real(expr.type()) ? sum.terms.push_back({expr, 1}) : accumulate(sum, expr, 1);  // real sums round
  boost::remove_erase_if(sum.terms, [](const Affine::Term& term) { return term.coefficient == 0; });
  return sum;
}

Expr tidy(const Expr& expr) {
  if (isa::is_real(expr.type()) || expr.is_constant() || expr.is_read()) return expr;
  if (expr.is(Op::max) || expr.is(Op::min)) {
    Expr a = tidy(expr.operands()[0]);
    const Expr b = tidy(expr.operands()[1]);
    if (a.is(expr.op()) && a.operands()[1] == b) return a;
    const std::optional<std::int64_t> excess = constant_difference(a, b);
    return !excess ? apply(expr.op(), {a, b}) : (*excess >= 0) == expr.is(Op::max) ? a : b;
  }
  const Affine form = affine_form(expr);
  if (form.terms.size() == 1 && form.terms[0].atom == expr) {
    return expr.is(Op::multiply) ? tidy(expr.operands()[0]) * tidy(expr.operands()[1]) : expr;
  }
  const Type type = expr.type();
  Expr sum = integer(0, type);
  for (const bool is_added : {true, false}) {
    for (const auto& [atom, coefficient] : form.terms) {
      if ((coefficient > 0) != is_added) continue;
      const Expr term = integer(std::abs(coefficient), type) * convert(tidy(atom), type);
      sum = is_added ? sum + term : sum - term;
    }
  }
  return form.constant < 0 ? sum - integer(-form.constant, type) : sum + integer(form.constant, type);
}

std::optional<std::int64_t> constant_difference(const Expr& a, const Expr& b) {
  if (isa::is_real(a.type()) || isa::is_real(b.type())) return std::nullopt;
  if (a.is_constant() && b.is_constant() && a.type() != Type::i64 && b.type() != Type::i64)
    return value_of(a) - value_of(b);  // which may not fit their type
  if (a == b) return 0;
  Affine difference;
  if (a.is_constant() && b.is_constant()) {
    accumulate(difference, a - b, 1);
  } else if (a.operands().empty() && b.operands().empty()) {
    return std::nullopt;
  } else {
    accumulate(difference, a, 1);
    accumulate(difference, b, -1);
  }
  const auto has_cancelled = [](const Affine::Term& term) { return term.coefficient == 0; };
  return std::ranges::all_of(difference.terms, has_cancelled) ? std::optional(difference.constant)
                                                              : std::nullopt;
}

Expr settle_inequalities(const Expr& condition) {
  const auto unclamped = [](const Expr& each) {
    return each.is(Op::max) && each.operands()[1].integer() == 0 ? each.operands()[0] : Expr{};
  };
  return rewrite(condition, [&](const Expr& node) {
    if (!node.is(Op::not_equal) || isa::is_real(node.operation_type())) return node;
    const Expr a = tidy(node.operands()[0]);
    const Expr b = tidy(node.operands()[1]);
    if (const std::optional<std::int64_t> difference = constant_difference(a, b))
      return integer(*difference != 0 ? 1 : 0);
    const bool are_same =
        unclamped(a) && unclamped(b) && constant_difference(unclamped(a), unclamped(b)) == 0;
    return are_same ? integer(0) : node;
  });
}

bool same_element(const Expr& a, const Expr& b) {
  return a.variable() == b.variable() &&
         std::ranges::equal(a.operands(), b.operands(),
                            [](const Expr& x, const Expr& y) { return constant_difference(x, y) == 0; });
}

}  // namespace sf95c::ir
