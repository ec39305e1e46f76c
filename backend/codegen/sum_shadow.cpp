#include "backend/codegen/sum_shadow.h"

#include <limits>

namespace sf95c::codegen {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;

Expr f64(double value) {
  return ir::real(value, Type::f64);
}

template <class Real>
constexpr double slack_of_largest = std::numeric_limits<Real>::epsilon() * std::numeric_limits<Real>::max();

/// The exact a + b less the rounded one, by Knuth's TwoSum.
Expr rounded_away(const Expr& a, const Expr& b) {
  const Expr sum = a + b;
  const Expr kept_of_b = sum - a;
  return ir::convert((a - (sum - kept_of_b)) + (b - kept_of_b), Type::f64);
}

}  // namespace

SumShadow::SumShadow(ir::VariableId variable, Type type, ir::Statements statements, ir::Builder& before)
    : variable_(variable), type_(type), own_(new_shadow(before)) {
  const auto is_new_carrier = [&](const ir::Stmt& stmt) {
    const auto* assign = stmt.as<ir::Assign>();
    return assign != nullptr && !assign->target.is_element() && !carries_sum(assign->target) &&
           carries_sum(assign->value);
  };
  while (const ir::Stmt* found = ir::find_stmt(statements, is_new_carrier))
    carriers_[ir::target_of(*found).variable()] = new_shadow(before);
}

SumShadow SumShadow::of_one(const Expr& home, ir::Statements statements, ir::Builder& before) {
  SumShadow sum(home.variable(), home.type(), statements, before);
  if (home.is_element()) sum.address_ = before.remember("home", ir::address_of(home));
  set(before, sum.own_, sum.of_term(home));
  return sum;
}

SumShadow SumShadow::of_table(ir::VariableId array, Type type, ir::Statements statements,
                              ir::Builder& before) {
  SumShadow sum(array, type, statements, before);
  sum.is_table_ = true;
  return sum;
}

Expr SumShadow::follow(ir::Builder& code, const ir::Assign& assign) {
  const ir::VariableId target = assign.target.variable();
  const bool is_from_sum = carries_sum(assign.value);
  if (!is_from_sum && !carries_sum(assign.target)) return {};
  const Shadow value = new_shadow(code);
  set(code, value, shadow_of(assign.value));
  if (target == variable_ && is_table_) {
    set(code, own_, {own_.loss + value.loss, own_.slack + value.slack, own_.additions + value.additions});
  } else if (target == variable_) {
    set(code, own_, choose(is_home(assign.target), value, own_));
  } else if (carriers_.contains(target)) {
    set(code, carriers_.at(target), value);
  }
  return is_from_sum ? bound(value, value.additions) : Expr{};
}

/// The clusters gather an iteration's terms first, by additions whose losses are not known. Nor are any known
/// where a part of the sum may overflow.
Expr SumShadow::tolerance() const {
  const double largest = type_ == Type::f32 ? slack_of_largest<float> : slack_of_largest<double>;
  const Expr stays_in_range = ir::apply(Op::less, {own_.slack, f64(largest / 2)});
  return bound(own_, ir::select(stays_in_range, f64(additions_in_body_), own_.additions));
}

/// A term that is not finite decides the sum in any order. But where finite terms overflow on the host,
/// another order may give anything.
Expr SumShadow::bound(const Shadow& shadow, const Expr& additions) const {
  const auto is_finite = [](const Expr& value) {
    return ir::apply(Op::less_equal, {ir::apply(Op::abs, {value}), f64(std::numeric_limits<double>::max())});
  };
  const Expr least = f64(std::numeric_limits<double>::denorm_min());
  const Expr rounding = least + additions * (shadow.slack + least * shadow.additions);
  return ir::select(
      is_finite(shadow.slack),
      ir::select(is_finite(shadow.loss), rounding, f64(std::numeric_limits<double>::infinity())), least);
}

SumShadow::Shadow SumShadow::choose(const Expr& condition, const Shadow& a, const Shadow& b) {
  return {ir::select(condition, a.loss, b.loss), ir::select(condition, a.slack, b.slack),
          ir::select(condition, a.additions, b.additions)};
}

SumShadow::Shadow SumShadow::new_shadow(ir::Builder& code) {
  Shadow shadow = {code.temporary("loss", Type::f64), code.temporary("slack", Type::f64),
                   code.temporary("additions", Type::f64)};
  set(code, shadow, {f64(0), f64(0), f64(0)});
  return shadow;
}

void SumShadow::set(ir::Builder& code, const Shadow& target, const Shadow& value) {
  code.assign(target.loss, value.loss);
  code.assign(target.slack, value.slack);
  code.assign(target.additions, value.additions);
}

bool SumShadow::carries_sum(const Expr& value) const {
  if (value.is_read()) return value.variable() == variable_ || carriers_.contains(value.variable());
  const std::vector<Expr>& operands = value.operands();
  if (value.is(Op::select)) return carries_sum(operands[1]) || carries_sum(operands[2]);
  return (value.is(Op::add) || value.is(Op::subtract)) &&
         (carries_sum(operands[0]) || carries_sum(operands[1]));
}

Expr SumShadow::is_home(const Expr& read) const {
  return address_ ? ir::apply(Op::equal, {ir::address_of(read), address_}) : ir::integer(1);
}

SumShadow::Shadow SumShadow::of_term(const Expr& term) const {
  const double epsilon =
      type_ == Type::f32 ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();
  return {f64(0), f64(epsilon) * ir::apply(Op::abs, {ir::convert(term, Type::f64)}), f64(0)};
}

SumShadow::Shadow SumShadow::shadow_of(const Expr& value) {
  if (!carries_sum(value)) return of_term(value);
  if (value.is_read() && value.variable() != variable_) return carriers_.at(value.variable());
  if (value.is_read())
    return is_table_ ? Shadow{f64(0), f64(0), f64(0)} : choose(is_home(value), own_, of_term(value));
  const std::vector<Expr>& operands = value.operands();
  if (value.is(Op::select)) return choose(operands[0], shadow_of(operands[1]), shadow_of(operands[2]));
  ++additions_in_body_;
  const auto with_sign = [&](const Expr& x) { return value.is(Op::add) ? x : ir::apply(Op::negate, {x}); };
  const Shadow a = shadow_of(operands[0]);
  const Shadow b = shadow_of(operands[1]);
  return {a.loss + with_sign(b.loss) + rounded_away(operands[0], with_sign(operands[1])), a.slack + b.slack,
          a.additions + b.additions + f64(1)};
}

}  // namespace sf95c::codegen
