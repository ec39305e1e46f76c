#pragma once

// Arithmetic that, written as it would be computed, records a recipe.

#include "backend/plan/recipe.h"

namespace sf95c::xform::recipes {

using ir::Op;
using ir::Type;

struct Term {
  plan::Recipe* recipe = nullptr;
  int step = 0;
  Type type = Type::i32;

  Term constant(const ir::Expr& value) const {
    recipe->push_back({.constant = value});
    return {recipe, static_cast<int>(recipe->size()) - 1, value.type()};
  }

  /// A constant of this one's type.
  Term number(double value) const { return constant(ir::real(value, type)); }
  Term whole(std::int64_t value) const { return constant(ir::integer(value, type)); }
  int width() const { return 8 * isa::size_of(type); }
};

/// An argument of the recipe, in its turn.
inline Term argument(plan::Recipe& recipe, Type type) {
  recipe.emplace_back();
  return {&recipe, static_cast<int>(recipe.size()) - 1, type};
}

inline Term apply(Op op, const std::vector<Term>& operands) {
  plan::Recipe& recipe = *operands[0].recipe;
  recipe.push_back({.op = op});
  for (const Term& operand : operands) recipe.back().operands.push_back(operand.step);
  return {&recipe, static_cast<int>(recipe.size()) - 1,
          isa::result_type(op, operands[op == Op::select ? 1 : 0].type)};
}

inline Term convert(Term x, Type type) {
  return x.type == type ? x
                        : apply(static_cast<Op>(static_cast<int>(Op::to_i8) + static_cast<int>(type)), {x});
}

inline Term operator+(Term a, Term b) {
  return apply(Op::add, {a, b});
}
inline Term operator-(Term a, Term b) {
  return apply(Op::subtract, {a, b});
}
inline Term operator*(Term a, Term b) {
  return apply(Op::multiply, {a, b});
}
inline Term operator/(Term a, Term b) {
  return apply(Op::divide, {a, b});
}
inline Term operator&(Term a, Term b) {
  return apply(Op::bit_and, {a, b});
}
inline Term operator|(Term a, Term b) {
  return apply(Op::bit_or, {a, b});
}
inline Term operator<(Term a, Term b) {
  return apply(Op::less, {a, b});
}
inline Term operator<<(Term a, int count) {
  return apply(Op::shift_left, {a, a.constant(ir::integer(count))});
}
inline Term operator>>(Term a, int count) {
  return apply(Op::shift_right, {a, a.constant(ir::integer(count))});
}
inline Term shift_signed(Term a, int count) {
  return apply(Op::shift_right_signed, {a, a.constant(ir::integer(count))});
}
inline Term equal(Term a, Term b) {
  return apply(Op::equal, {a, b});
}
inline Term select(Term condition, Term a, Term b) {
  return apply(Op::select, {condition, a, b});
}
inline Term negate(Term a) {
  return apply(Op::negate, {a});
}
inline Term magnitude(Term a) {
  return apply(Op::abs, {a});
}
inline Term reinterpret(Term a) {
  return apply(Op::reinterpret, {a});
}

/// The upper word of the product of two unsigned words, from their halves.
inline Term multiply_high(Term a, Term b) {
  const int half = a.width() / 2;
  const Term mask = a.whole((std::int64_t{1} << half) - 1);
  const Term a_low = a & mask;
  const Term a_high = a >> half;
  const Term b_low = b & mask;
  const Term b_high = b >> half;
  const Term first = a_high * b_low + (a_low * b_low >> half);
  const Term second = a_low * b_high + (first & mask);
  return a_high * b_high + (first >> half) + (second >> half);
}

}  // namespace sf95c::xform::recipes
