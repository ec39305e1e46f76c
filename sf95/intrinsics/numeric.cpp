// Arithmetic, conversions and the mathematical functions.

#include "sf95/intrinsics/table.h"
#include "sf95/lower/complex.h"
#include "sf95/lower/operators.h"

namespace sf95c::sf95 {
namespace {

using ir::Expr;
using ir::Op;

Expr is_negative(const Expr& x) {
  return ir::apply(Op::less, {x, number_like(x, 0)});
}

/// The operation over all arguments, from the left.
auto operation(Op op) {
  return [op](const Arguments& a) {
    return a.elemental(a[0].type, [op](const Exprs& x) {
      Expr result = x.size() == 1 ? ir::apply(op, x) : x[0];
      for (std::size_t i = 1; i < x.size(); ++i) result = ir::apply(op, {result, x[i]});
      return result;
    });
  };
}

/// The same, converted.
auto operation(Op op, Category category) {
  return [=](const Arguments& a) { return converted(a.code, operation(op)(a), a.result(category)); };
}

auto library(Op op) {
  return [op](const Arguments& a) {
    return a.elemental(a[0].type, [op, &code = a.code](const Exprs& x) {
      return x[0].is_pair()   ? complex_function(code, op, x[0])
             : op == Op::sqrt ? ir::apply(op, x)
                              : library_function(op, x);
    });
  };
}

auto conversion(Category category, std::optional<std::int64_t> usual_kind = {}) {
  return [=](const Arguments& a) { return converted(a.code, a[0], a.result(category, usual_kind)); };
}

auto whole_real(Op op) {
  return [op](const Arguments& a) {
    return converted(a.code, operation(op)(a), a.result(Category::real, a[0].type.kind));
  };
}

Value absolute(const Arguments& a) {
  if (!a[0].type.is_complex()) return operation(Op::abs)(a);
  return a.elemental({Category::real, a[0].type.kind},
                     [&code = a.code](const Exprs& x) { return complex_function(code, Op::abs, x[0]); });
}

Value as_real(const Arguments& a) {
  return conversion(Category::real, a[0].type.is_complex() ? std::optional(a[0].type.kind) : std::nullopt)(a);
}

Value sign(const Arguments& a) {
  if (a[0].type.is(Category::real)) return operation(Op::copy_sign)(a);
  return a.elemental(a[0].type, [&code = a.code](const Exprs& x) {
    const Expr size = code.reuse(ir::apply(Op::abs, {x[0]}));
    return ir::select(is_negative(x[1]), ir::apply(Op::negate, {size}), size);
  });
}

Value positive_difference(const Arguments& a) {
  return a.elemental(a[0].type, [](const Exprs& x) {
    return ir::apply(Op::max, {x[0] - x[1], number_like(x[0], 0)});
  });
}

Value double_product(const Arguments& a) {
  return a.elemental(a.result(Category::real, 8),
                     [](const Exprs& x) { return ir::convert(x[0], ir::Type::f64) * x[1]; });
}

Value floored_remainder(const Arguments& a) {
  return a.elemental(a[0].type, [&code = a.code](const Exprs& x) { return modulo(code, x[0], x[1]); });
}

Value is_not_a_number(const Arguments& a) {
  return a.elemental({Category::logical}, [&code = a.code](const Exprs& x) {
    const Expr value = code.reuse(x[0]);
    return ir::apply(Op::not_equal, {value, value});
  });
}

}  // namespace

Expr modulo(Code& code, const Expr& dividend, const Expr& divisor) {
  const Expr p = code.reuse(divisor);
  const Expr rest = code.reuse(ir::apply(Op::remainder, {dividend, p}));
  const Expr zero = number_like(p, 0);
  const Expr is_off = ir::select(is_negative(p), ir::apply(Op::greater, {rest, zero}), is_negative(rest));
  const Expr result = ir::select(is_off, rest + p, rest);
  return isa::is_real(p.type()) ? ir::apply(Op::copy_sign, {result, p}) : result;
}

Intrinsics numeric_intrinsics() {
  return {
      {"abs", "a:irz", absolute},
      {"acosh", "x:r", library(Op::acosh)},
      {"asinh", "x:r", library(Op::asinh)},
      {"atanh", "x:r", library(Op::atanh)},
      {"erf", "x:r", library(Op::erf)},
      {"erfc", "x:r", library(Op::erfc)},
      {"gamma", "x:r", library(Op::gamma)},
      {"log_gamma", "x:r", library(Op::log_gamma)},
      {"hypot", "x:r y:=", library(Op::hypot)},
      {"acos", "x:r", library(Op::acos)},
      {"aint", "a:r kind", whole_real(Op::truncate)},
      {"amax0", "a1:i a2:=+", operation(Op::max, Category::real)},
      {"amin0", "a1:i a2:=+", operation(Op::min, Category::real)},
      {"anint", "a:r kind", whole_real(Op::round)},
      {"asin", "x:r", library(Op::asin)},
      {"atan", "x:r", library(Op::atan)},
      {"atan2", "y:r x:=", library(Op::atan2)},
      {"ceiling", "a:r kind", operation(Op::ceiling, Category::integer)},
      {"cos", "x:rz", library(Op::cos)},
      {"cosh", "x:rz", library(Op::cosh)},
      {"dble", "a:irz", conversion(Category::real, 8)},
      {"dim", "x:ir y:=", positive_difference},
      {"dprod", "x:r y:=", double_product},
      {"exp", "x:rz", library(Op::exp)},
      {"floor", "a:r kind", operation(Op::floor, Category::integer)},
      {"int", "a:irz kind", conversion(Category::integer)},
      {"isnan", "x:r", is_not_a_number},
      {"log", "x:rz", library(Op::log)},
      {"log10", "x:r", library(Op::log10)},
      {"logical", "l:l kind", conversion(Category::logical)},
      {"max", "a1:ir a2:=+", operation(Op::max)},
      {"max1", "a1:r a2:=+", operation(Op::max, Category::integer)},
      {"min", "a1:ir a2:=+", operation(Op::min)},
      {"min1", "a1:r a2:=+", operation(Op::min, Category::integer)},
      {"mod", "a:ir p:=", operation(Op::remainder)},
      {"modulo", "a:ir p:=", floored_remainder},
      {"nint", "a:r kind", operation(Op::round, Category::integer)},
      {"real", "a:irz kind", as_real},
      {"sign", "a:ir b:=", sign},
      {"sin", "x:rz", library(Op::sin)},
      {"sinh", "x:rz", library(Op::sinh)},
      {"sqrt", "x:rz", library(Op::sqrt)},
      {"tan", "x:r", library(Op::tan)},
      {"tanh", "x:r", library(Op::tanh)},
  };
}

}  // namespace sf95c::sf95
