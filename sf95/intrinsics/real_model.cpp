// The model of numbers: the limits of each kind, and a real's exponent and fraction.

#include <cmath>
#include <limits>

#include "sf95/intrinsics/table.h"

namespace sf95c::sf95 {
namespace {

using ir::Expr;
using ir::Op;

/// An IEEE binary format.
struct Model {
  ir::Type real;
  ir::Type word;
  int digits;
  int bias;
  int precision;  ///< Decimal, like the next.
  int range;

  Expr bits(const Expr& x) const { return ir::apply(Op::reinterpret, {x}); }
  Expr word_of(std::int64_t value) const { return ir::integer(value, word); }
  Expr two_to(int power) const { return ir::real(std::ldexp(1.0, power), real); }

  /// The power is that of a normal number.
  Expr two_to(const Expr& power) const {
    return bits(
        ir::apply(Op::shift_left, {ir::convert(power + ir::integer(bias), word), ir::integer(digits - 1)}));
  }

  Expr is_zero(const Expr& x) const { return ir::apply(Op::equal, {x, ir::real(0, real)}); }
  Expr is_subnormal(const Expr& x) const {
    return ir::apply(Op::less, {ir::apply(Op::abs, {x}), two_to(1 - bias)});
  }
  Expr normal_bits(const Expr& x) const { return bits(ir::select(is_subnormal(x), x * two_to(digits), x)); }

  Expr if_finite(const Expr& x, const Expr& value, const Expr& otherwise) const {
    return ir::select(is_zero(x * ir::real(0, real)), value, otherwise);
  }
  Expr if_finite(const Expr& x, const Expr& value) const {
    return if_finite(x, value, ir::real(std::numeric_limits<double>::quiet_NaN(), real));
  }

  Expr exponent(const Expr& x) const {
    const Expr top = ir::apply(Op::shift_right, {normal_bits(x), ir::integer(digits - 1)});
    const Expr field = ir::convert(ir::apply(Op::bit_and, {top, word_of(2 * bias + 1)}), ir::Type::i32);
    const Expr excess = ir::select(is_subnormal(x), ir::integer(bias - 1 + digits), ir::integer(bias - 1));
    return ir::select(is_zero(x), ir::integer(0), if_finite(x, field - excess, largest_of({})));
  }

  Expr fraction(const Expr& x) const {
    const Expr rest =
        ir::apply(Op::bit_and, {normal_bits(x), word_of(~(std::int64_t{2 * bias + 1} << (digits - 1)))});
    return ir::select(is_zero(x), x, if_finite(x, bits(ir::apply(Op::bit_or, {rest, bits(two_to(-1))}))));
  }

  /// In steps that a real can hold, the largest last, so that a subnormal result is rounded once.
  Expr scale(Code& code, const Expr& x, const Expr& power, int steps = 3) const {
    if (steps == 0) return x;
    const Expr low = ir::combine(Op::max, power, ir::integer(1 - bias));
    const Expr step = code.reuse(ir::combine(Op::min, low, ir::integer(bias)));
    return scale(code, x, code.reuse(power - step), steps - 1) * two_to(step);
  }

  Expr spacing(const Expr& x) const {
    const Expr power = ir::combine(Op::max, exponent(x) - ir::integer(digits), ir::integer(1 - bias));
    return ir::select(is_zero(x), two_to(1 - bias), if_finite(x, two_to(power)));
  }

  Expr nearest(const Expr& x, const Expr& direction) const {
    const Expr unit = ir::apply(Op::copy_sign, {bits(word_of(1)), ir::convert(direction, real)});
    const Expr goes_inward = ir::apply(Op::less, {ir::apply(Op::bit_xor, {bits(x), bits(unit)}), word_of(0)});
    const Expr step = ir::select(goes_inward, word_of(-1), if_finite(x, word_of(1), word_of(0)));
    return ir::select(is_zero(x), unit, ir::select(ir::apply(Op::equal, {x, x}), bits(bits(x) + step), x));
  }
};

const Model& model_of(const Type& type) {
  static constexpr Model single{ir::Type::f32, ir::Type::i32, 24, 127, 6, 37};
  static constexpr Model twice{ir::Type::f64, ir::Type::i64, 53, 1023, 15, 307};
  return type.kind == 4 ? single : twice;
}

int integer_range(int kind) {
  return static_cast<int>((8 * kind - 1) * std::log10(2));
}

/// What `rule` says of the first argument's model.
auto property(Expr (*rule)(const Model&)) {
  return [rule](const Arguments& a) {
    const Expr value = rule(model_of(a[0].type));
    return scalar_value(isa::is_real(value.type()) ? a[0].type : Type{}, value);
  };
}

auto part(Expr (*rule)(const Model&, Code&, const Exprs&), bool is_integer = false) {
  return [=](const Arguments& a) {
    return a.elemental(is_integer ? Type{} : a[0].type,
                       [rule, &code = a.code, &model = model_of(a[0].type)](Exprs x) {
                         for (Expr& each : x) each = code.reuse(each);
                         return rule(model, code, x);
                       });
  };
}

Value digits(const Arguments& a) {
  const Type& type = a[0].type;
  return a.integer(ir::integer(type.is(Category::real) ? model_of(type).digits : 8 * type.kind - 1));
}

Value range(const Arguments& a) {
  const Type& type = a[0].type;
  return a.integer(ir::integer(type.is(Category::integer) ? integer_range(type.kind) : model_of(type).range));
}

Expr at_most(const Value& wanted, int limit) {
  return wanted ? ir::combine(Op::less_equal, wanted.scalar(), ir::integer(limit)) : ir::integer(1);
}

// These two answer as gfortran does on x86-64, so they may name a kind that a declaration then refuses.

Value selected_integer_kind(const Arguments& a) {
  Expr kind = ir::integer(-1);
  for (const int each : {16, 8, 4, 2, 1})
    kind = ir::select(at_most(a[0], integer_range(each)), ir::integer(each), kind);
  return a.integer(kind);
}

Value selected_real_kind(const Arguments& a) {
  struct Limits {
    int kind, precision, range;
  };
  Expr kind = at_most(a[0], 33) + ir::integer(2) * at_most(a[1], 4931) - ir::integer(3);
  for (const Limits& each : {Limits{16, 33, 4931}, {10, 18, 4931}, {8, 15, 307}, {4, 6, 37}}) {
    const Expr fits = ir::apply(Op::logical_and, {at_most(a[0], each.precision), at_most(a[1], each.range)});
    kind = ir::select(fits, ir::integer(each.kind), kind);
  }
  return a.integer(kind);
}

}  // namespace

Expr largest_of(const Type& type) {
  if (type.is(Category::integer)) {
    return ir::integer(std::numeric_limits<std::int64_t>::max() >> (64 - 8 * type.kind), type.machine());
  }
  return ir::real(type.kind == 4 ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max(),
                  type.machine());
}

Intrinsics real_model_intrinsics() {
  using M = const Model&;
  using X = const Exprs&;
  return {
      {"digits", "x:ir*", digits},
      {"epsilon", "x:r*", property([](M m) { return m.two_to(1 - m.digits); })},
      {"exponent", "x:r", part([](M m, Code&, X x) { return m.exponent(x[0]); }, true)},
      {"fraction", "x:r", part([](M m, Code&, X x) { return m.fraction(x[0]); })},
      {"huge", "x:ir*", [](const Arguments& a) { return scalar_value(a[0].type, largest_of(a[0].type)); }},
      {"maxexponent", "x:r*", property([](M m) { return ir::integer(m.bias + 1); })},
      {"minexponent", "x:r*", property([](M m) { return ir::integer(2 - m.bias); })},
      {"nearest", "x:r s:r", part([](M m, Code&, X x) { return m.nearest(x[0], x[1]); })},
      {"precision", "x:rz*", property([](M m) { return ir::integer(m.precision); })},
      {"radix", "x:ir*", [](const Arguments& a) { return a.integer(ir::integer(2)); }},
      {"range", "x:irz*", range},
      {"rrspacing", "x:r",
       part([](M m, Code&, X x) { return ir::apply(Op::abs, {m.fraction(x[0])}) * m.two_to(m.digits); })},
      {"scale", "x:r i:i", part([](M m, Code& code, X x) { return m.scale(code, x[0], x[1]); })},
      {"selected_int_kind", "r:i!", selected_integer_kind},
      {"selected_real_kind", "p:i!? r:i!?", selected_real_kind},
      {"set_exponent", "x:r i:i",
       part([](M m, Code& code, X x) { return m.scale(code, m.fraction(x[0]), x[1]); })},
      {"spacing", "x:r", part([](M m, Code&, X x) { return m.spacing(x[0]); })},
      {"tiny", "x:r*", property([](M m) { return m.two_to(1 - m.bias); })},
  };
}

}  // namespace sf95c::sf95
