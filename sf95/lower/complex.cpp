#include "sf95/lower/complex.h"

#include <cmath>
#include <limits>
#include <numbers>

#include "sf95/lower/operators.h"

namespace sf95c::sf95 {
namespace {

using ir::Expr;
using ir::Op;

constexpr double infinity = std::numeric_limits<double>::infinity();

Expr of(Op op, const Expr& x) {
  return ir::apply(op, {x});
}

/// Smith's method, which divides by the larger part of the divisor.
Expr quotient(Code& code, const Expr& top, const Expr& bottom) {
  const Expr& a = real_part(top);
  const Expr& b = imaginary_part(top);
  const Expr is_steep =
      code.reuse(ir::apply(Op::less, {of(Op::abs, real_part(bottom)), of(Op::abs, imaginary_part(bottom))}));
  const Expr small = code.reuse(ir::select(is_steep, real_part(bottom), imaginary_part(bottom)));
  const Expr large = code.reuse(ir::select(is_steep, imaginary_part(bottom), real_part(bottom)));
  const Expr ratio = code.reuse(small / large);
  const Expr divisor = code.reuse(small * ratio + large);
  return ir::pair(ir::select(is_steep, a * ratio + b, b * ratio + a) / divisor,
                  ir::select(is_steep, b * ratio - a, b - a * ratio) / divisor);
}

Expr number(double value, const Expr& like) {
  return ir::real(value, like.type());
}

Expr is(const Expr& x, Op test, double value) {
  return ir::apply(test, {x, number(value, x)});
}

Expr is_not_finite(const Expr& x) {
  return ir::logical_not(is(of(Op::abs, x), Op::less, infinity));
}

Expr with_sign(const Expr& size, const Expr& sign) {
  return ir::apply(Op::copy_sign, {size, sign});
}

/// Of a real type: its digits, and the powers of two that bound its normal numbers.
struct Exponents {
  int digits;
  int lowest;
  int beyond;
};

Exponents exponents_of(const Expr& x) {
  return x.type() == ir::Type::f32 ? Exponents{24, -126, 128} : Exponents{53, -1022, 1024};
}

/// Near overflow and underflow, it takes the root of z times a power of four.
Expr square_root(Code& code, const Expr& x, const Expr& y) {
  const auto [digits, lowest, beyond] = exponents_of(x);
  const Expr width = code.reuse(of(Op::abs, x));
  const Expr height = code.reuse(of(Op::abs, y));
  const Expr larger = code.reuse(ir::apply(Op::max, {width, height}));
  const Expr is_huge = code.reuse(is(larger, Op::greater_equal, std::ldexp(1.0, beyond - 2)));
  const Expr is_extreme =
      code.reuse(ir::apply(Op::logical_or, {is_huge, is(larger, Op::less, std::ldexp(1.0, lowest + 1))}));
  const auto scaled = [&, up = (digits + 1) / 2](const Expr& value, int power) {
    const Expr factor =
        ir::select(is_huge, number(std::ldexp(1.0, -power), x), number(std::ldexp(1.0, up * power), x));
    return code.reuse(ir::select(is_extreme, value * factor, value));
  };
  const Expr half = number(0.5, x);
  const Expr a = scaled(width, 2);
  const Expr b = scaled(height, 2);
  const Expr root = scaled(code.reuse(of(Op::sqrt, half * (library_function(Op::hypot, {a, b}) + a))), -1);
  const Expr is_infinite = code.reuse(is(height, Op::equal, infinity));
  const Expr large = code.reuse(ir::select(is_infinite, height, root));
  const Expr are_equal = ir::apply(Op::logical_or, {is(width, Op::equal, 0), is_infinite});
  const Expr small = code.reuse(ir::select(are_equal, large, half * (height / large)));
  const Expr is_right = code.reuse(is(x, Op::greater, 0));
  return ir::pair(ir::select(is_right, large, small), with_sign(ir::select(is_right, small, large), y));
}

/// e^x may overflow where its product with a sine does not. So beyond the largest whole t for which it is
/// finite, it is applied as up to three factors, of which the last is e^rest.
class Growth {
 public:
  Growth(Code& code, const Expr& x)
      : code_(code), t_(std::floor((exponents_of(x).beyond - 1) * std::numbers::ln2)) {
    is_large_ = code.reuse(is(x, Op::greater, t_));
    is_larger_ = is(x, Op::greater, 2 * t_);
    const Expr t = number(t_, x);
    const Expr excess = ir::select(is_larger_, ir::apply(Op::min, {x - number(2 * t_, x), t}), x - t);
    rest_ = ir::select(is_large_, excess, x);
  }

  const Expr& is_large() const { return is_large_; }
  Expr last_factor() const { return library_function(Op::exp, {rest_}); }

  /// The value times all factors but the last, and times `share`, for an x that is large.
  Expr raised(const Expr& value, double share) const {
    const Expr step = library_function(Op::exp, {number(t_, value)});
    return value * (step * number(share, value)) * ir::select(is_larger_, step, number(1, value));
  }

  /// The same for any x.
  Expr raised(const Expr& value) const {
    const Expr kept = code_.reuse(value);
    return ir::select(is_large_, raised(kept, 1), kept);
  }

 private:
  Code& code_;
  double t_;
  Expr is_large_;
  Expr is_larger_;
  Expr rest_;
};

/// `usual`, unless x is infinite and the angle y means nothing.
Expr unless_lost(const Expr& x, const Expr& y, const Expr& then, const Expr& usual) {
  return ir::select(ir::apply(Op::logical_and, {is(x, Op::equal, infinity), is_not_finite(y)}), then, usual);
}

Expr exponential(Code& code, const Expr& x, const Expr& y) {
  const Growth growth(code, x);
  const Expr size = code.reuse(growth.last_factor());
  const Expr cosine = growth.raised(library_function(Op::cos, {y}));
  const Expr sine = growth.raised(library_function(Op::sin, {y}));
  const Expr real = unless_lost(of(Op::abs, x), y, ir::apply(Op::max, {x, number(0, x)}), size * cosine);
  const Expr imaginary = unless_lost(of(Op::negate, x), y, with_sign(number(0, x), y), size * sine);
  const bool may_be_nan = !x.is_constant();
  return ir::pair(real, may_be_nan ? ir::select(is(y, Op::equal, 0), y, imaginary) : imaginary);
}

/// `op` is sinh or cosh, of x + iy.
Expr hyperbolic(Code& code, Op op, const Expr& x, const Expr& y) {
  const Expr size = code.reuse(of(Op::abs, x));
  const Growth growth(code, size);
  const auto product = [&](Op function, Op circular) {
    const Expr factor = code.reuse(library_function(circular, {y}));
    const Expr sign = function == Op::sinh ? with_sign(number(1, x), x) : number(1, x);
    const Expr value = ir::select(growth.is_large(), growth.last_factor() * growth.raised(factor * sign, 0.5),
                                  library_function(function, {x}) * factor);

    // A factor that is exactly zero prevails over a NaN.
    const Expr of_x = function == Op::sinh
                          ? ir::apply(Op::logical_and, {is(x, Op::equal, 0), is_not_finite(y)})
                          : ir::integer(0);
    const Expr of_y = circular == Op::sin ? ir::apply(Op::logical_and,
                                                      {is(y, Op::equal, 0), ir::apply(Op::not_equal, {x, x})})
                                          : ir::integer(0);
    return ir::select(of_x, op == Op::sinh ? x : size, ir::select(of_y, y, value));
  };
  const Expr real = product(op, Op::cos);
  const Expr imaginary = product(op == Op::sinh ? Op::cosh : Op::sinh, Op::sin);
  return ir::pair(unless_lost(size, y, size, real), imaginary);
}

/// e^(b log a). For a = 0, the product may hold a NaN, whose sign on an x86-64 gives that of a zero.
Expr complex_to_the(Code& code, const Expr& a, const Expr& b) {
  const Expr log = code.reuse(complex_function(code, Op::log, a));
  const Expr turn = unless_lost(real_part(log), imaginary_part(log), number(0, a), imaginary_part(log));
  const Expr product = code.reuse(operate(code, Op::multiply, b, ir::pair(real_part(log), turn)));
  const Expr& y = imaginary_part(product);
  const Expr angle = ir::select(ir::apply(Op::equal, {y, y}), y, number(-infinity, y));
  return exponential(code, real_part(product), code.reuse(angle));
}

}  // namespace

Expr operate(Code& code, Op op, const Expr& a, const Expr& b) {
  if (!a.is_pair()) return ir::apply(op, {a, b});
  if (op == Op::power) return complex_to_the(code, a, b);
  if (op == Op::multiply || op == Op::divide) {
    const Expr x = code.reuse(a);
    const Expr y = code.reuse(b);
    if (op == Op::divide) return quotient(code, x, y);
    return ir::pair(real_part(x) * real_part(y) - imaginary_part(x) * imaginary_part(y),
                    real_part(x) * imaginary_part(y) + imaginary_part(x) * real_part(y));
  }
  const Expr first = ir::apply(op, {real_part(a), real_part(b)});
  const Expr second = ir::apply(op, {imaginary_part(a), imaginary_part(b)});
  if (!isa::is_comparison(op)) return ir::pair(first, second);
  return ir::apply(op == Op::equal ? Op::logical_and : Op::logical_or, {first, second});
}

Expr complex_function(Code& code, Op op, const Expr& argument) {
  if (op == Op::negate) return ir::pair(of(op, real_part(argument)), of(op, imaginary_part(argument)));
  if (op == Op::abs) return library_function(Op::hypot, argument.operands());
  const Expr z = code.reuse(argument);
  const Expr& x = real_part(z);
  const Expr& y = imaginary_part(z);
  switch (op) {
    case Op::sqrt: return square_root(code, x, y);
    case Op::log:
      return ir::pair(library_function(Op::log_hypot, {x, y}), library_function(Op::atan2, {y, x}));
    case Op::sin: {  // sinh, with the parts exchanged before and after
      const Expr turned = hyperbolic(code, Op::sinh, y, x);
      return ir::pair(imaginary_part(turned), real_part(turned));
    }
    case Op::cos: return hyperbolic(code, Op::cosh, code.reuse(of(Op::negate, y)), x);
    case Op::exp: return exponential(code, x, y);
    default: return hyperbolic(code, op, x, y);
  }
}

Expr conjugate(const Expr& z) {
  return z.is_pair() ? ir::pair(real_part(z), of(Op::negate, imaginary_part(z))) : z;
}

}  // namespace sf95c::sf95
