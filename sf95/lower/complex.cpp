#include "sf95/lower/complex.h"

#include "sf95/lower/operators.h"

namespace sf95c::sf95 {
namespace {

using ir::Expr;
using ir::Op;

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

Expr square_root(Code& code, const Expr& x, const Expr& y) {
  const Expr half = ir::real(0.5, x.type());
  const Expr zero = ir::real(0, x.type());
  const Expr size = code.reuse(of(Op::abs, x));
  const Expr large = code.reuse(of(Op::sqrt, half * (library_function(Op::hypot, {x, y}) + size)));
  const Expr small =
      code.reuse(ir::select(ir::apply(Op::equal, {size, zero}), large, of(Op::abs, half * (y / large))));
  const Expr is_right = code.reuse(ir::apply(Op::greater, {x, zero}));
  return ir::pair(ir::select(is_right, large, small),
                  ir::apply(Op::copy_sign, {ir::select(is_right, small, large), y}));
}

}  // namespace

Expr operate(Code& code, Op op, const Expr& a, const Expr& b) {
  if (!a.is_pair()) return ir::apply(op, {a, b});
  if (op == Op::power)
    return complex_function(code, Op::exp,
                            operate(code, Op::multiply, b, complex_function(code, Op::log, a)));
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
  const auto f = [](Op function, const Expr& part) { return library_function(function, {part}); };
  switch (op) {
    case Op::sqrt: return square_root(code, x, y);
    case Op::log:
      return ir::pair(library_function(Op::log_hypot, {x, y}), library_function(Op::atan2, {y, x}));
    case Op::sin: return ir::pair(f(Op::cosh, y) * f(Op::sin, x), f(Op::sinh, y) * f(Op::cos, x));
    case Op::cos:
      return ir::pair(f(Op::cosh, y) * f(Op::cos, x), of(Op::negate, f(Op::sinh, y)) * f(Op::sin, x));
    case Op::sinh: return ir::pair(f(Op::sinh, x) * f(Op::cos, y), f(Op::cosh, x) * f(Op::sin, y));
    case Op::cosh: return ir::pair(f(Op::cosh, x) * f(Op::cos, y), f(Op::sinh, x) * f(Op::sin, y));
    default: {
      const Expr size = code.reuse(f(Op::exp, x));
      return ir::pair(size * f(Op::cos, y), size * f(Op::sin, y));
    }
  }
}

Expr conjugate(const Expr& z) {
  return z.is_pair() ? ir::pair(real_part(z), of(Op::negate, imaginary_part(z))) : z;
}

}  // namespace sf95c::sf95
