#pragma once

// The definition of every operation, as templates that an interpreter's inner loop can inline.

#include <bit>
#include <cmath>
#include <complex>
#include <limits>
#include <type_traits>

#include "core/isa/operation.h"

namespace sf95c::isa {

template <class T>
T from_bits(Bits bits) {
  if constexpr (std::is_same_v<T, float>)
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  else if constexpr (std::is_same_v<T, double>)
    return std::bit_cast<double>(bits);
  else
    return static_cast<T>(bits);
}

template <class T>
Bits to_bits(T value) {
  if constexpr (std::is_same_v<T, float>)
    return std::bit_cast<std::uint32_t>(value);
  else if constexpr (std::is_same_v<T, double>)
    return std::bit_cast<Bits>(value);
  else
    return static_cast<Bits>(static_cast<std::int64_t>(value));
}

/// The bits of an arithmetic result: every NaN becomes the positive quiet one.
template <class T>
Bits canonical(T value) {
  return to_bits(std::isnan(value) ? std::numeric_limits<T>::quiet_NaN() : value);
}

template <class Integer, class Real>
Integer truncate_to(Real value) {
  constexpr Integer lowest = std::numeric_limits<Integer>::min();
  const bool in_range = value >= static_cast<Real>(lowest) && value < -static_cast<Real>(lowest);
  return in_range ? static_cast<Integer>(value) : lowest;
}

/// By repeated squaring, in the order that gfortran's run-time library multiplies.
template <class T>
T real_power(T base, std::int32_t exponent) {
  auto rest = static_cast<std::uint32_t>(std::abs(std::int64_t{exponent}));
  T result = rest % 2 != 0 ? base : 1;
  while ((rest >>= 1) != 0) {
    base *= base;
    if (rest % 2 != 0) result *= base;
  }
  return exponent < 0 ? 1 / result : result;
}

inline Bits integer_power(std::int64_t base, std::int64_t exponent) {
  if (exponent < 0 && base != 1 && base != -1) return 0;
  Bits result = 1;
  auto factor = static_cast<Bits>(base);
  for (auto rest = static_cast<Bits>(exponent); rest != 0; rest >>= 1, factor *= factor) {
    if (rest % 2 != 0) result *= factor;
  }
  return result;
}

template <class T>
[[gnu::always_inline]] inline Bits evaluate_real(Op op, Bits a, Bits b, Bits c) {
  const T x = from_bits<T>(a);
  const T y = from_bits<T>(b);
  switch (op) {
    case Op::add: return canonical(x + y);
    case Op::subtract: return canonical(x - y);
    case Op::multiply: return canonical(x * y);
    case Op::multiply_add: return canonical(x * y + from_bits<T>(c));
    case Op::divide: return canonical(x / y);
    case Op::remainder: return canonical(std::fmod(x, y));
    case Op::negate: return to_bits(-x);
    case Op::abs: return to_bits(std::abs(x));
    case Op::copy_sign: return to_bits(std::copysign(x, y));
    case Op::min: return canonical(y < x || std::isnan(x) ? y : x);
    case Op::max: return canonical(y > x || std::isnan(x) ? y : x);
    case Op::sqrt: return canonical(std::sqrt(x));
    case Op::to_i8: return to_bits(static_cast<std::int8_t>(truncate_to<std::int32_t>(x)));
    case Op::to_i16: return to_bits(static_cast<std::int16_t>(truncate_to<std::int32_t>(x)));
    case Op::to_i32: return to_bits(truncate_to<std::int32_t>(x));
    case Op::to_i64: return to_bits(truncate_to<std::int64_t>(x));
    case Op::reinterpret: return sizeof(T) == 4 ? to_bits(from_bits<std::int32_t>(a)) : a;
    case Op::truncate: return canonical(std::trunc(x));
    case Op::floor: return canonical(std::floor(x));
    case Op::ceiling: return canonical(std::ceil(x));
    case Op::round: return canonical(std::round(x));
    case Op::power: return canonical(std::pow(x, y));
    case Op::power_integer: return canonical(real_power(x, from_bits<std::int32_t>(b)));
    case Op::exp: return canonical(std::exp(x));
    case Op::log: return canonical(std::log(x));
    case Op::log10: return canonical(std::log10(x));
    case Op::sin: return canonical(std::sin(x));
    case Op::cos: return canonical(std::cos(x));
    case Op::tan: return canonical(std::tan(x));
    case Op::asin: return canonical(std::asin(x));
    case Op::acos: return canonical(std::acos(x));
    case Op::atan: return canonical(std::atan(x));
    case Op::atan2: return canonical(std::atan2(x, y));
    case Op::sinh: return canonical(std::sinh(x));
    case Op::cosh: return canonical(std::cosh(x));
    case Op::tanh: return canonical(std::tanh(x));
    case Op::asinh: return canonical(std::asinh(x));
    case Op::acosh: return canonical(std::acosh(x));
    case Op::atanh: return canonical(std::atanh(x));
    case Op::erf: return canonical(std::erf(x));
    case Op::erfc: return canonical(std::erfc(x));
    case Op::gamma: return canonical(std::tgamma(x));
    case Op::log_gamma: return canonical(std::lgamma(x));
    case Op::hypot: return canonical(std::hypot(x, y));
    case Op::log_hypot: return canonical(std::log(std::complex(x, y)).real());
    default: return 0;
  }
}

template <class T>
[[gnu::always_inline]] inline Bits evaluate_integer(Op op, Bits a, Bits b, Bits c) {
  const T x = from_bits<T>(a);
  const T y = from_bits<T>(b);
  const auto wrap = [](Bits bits) { return to_bits(from_bits<T>(bits)); };
  const auto count = static_cast<std::uint32_t>(b);
  constexpr std::uint32_t width = 8 * sizeof(T);
  switch (op) {
    case Op::add: return wrap(a + b);
    case Op::subtract: return wrap(a - b);
    case Op::multiply: return wrap(a * b);
    case Op::multiply_add: return wrap(a * b + c);
    case Op::divide: return y == 0 ? 0 : y == -1 ? wrap(-a) : to_bits(x / y);
    case Op::remainder: return y == 0 || y == -1 ? 0 : to_bits(x % y);
    case Op::negate: return wrap(-a);
    case Op::abs: return wrap(x < 0 ? -a : a);
    case Op::min: return to_bits(y < x ? y : x);
    case Op::max: return to_bits(y > x ? y : x);
    case Op::logical_and:
    case Op::bit_and: return wrap(a & b);
    case Op::logical_or:
    case Op::bit_or: return wrap(a | b);
    case Op::bit_xor: return wrap(a ^ b);
    case Op::bit_not: return wrap(~a);
    case Op::shift_left: return count < width ? wrap(a << count) : 0;
    case Op::shift_right:
      return count < width ? wrap(Bits{static_cast<std::make_unsigned_t<T>>(a)} >> count) : 0;
    case Op::shift_right_signed: return to_bits(x >> (count < width ? count : width - 1));
    case Op::to_i8: return to_bits(static_cast<std::int8_t>(x));
    case Op::to_i16: return to_bits(static_cast<std::int16_t>(x));
    case Op::to_i32: return to_bits(static_cast<std::int32_t>(x));
    case Op::to_i64: return to_bits(x);
    case Op::reinterpret: return static_cast<std::make_unsigned_t<T>>(a);
    case Op::power: return wrap(integer_power(x, y));
    default: return 0;
  }
}

/// `evaluate` for the C++ type T. With a constant `op`, it compiles to that one operation.
template <class T>
[[gnu::always_inline]] inline Bits evaluate_as(Op op, Bits a, Bits b, Bits c) {
  const T x = from_bits<T>(a);
  const T y = from_bits<T>(b);
  switch (op) {
    case Op::copy: return to_bits(x);
    case Op::select: return to_bits(from_bits<T>(static_cast<std::uint32_t>(a) != 0 ? b : c));
    case Op::equal: return x == y;
    case Op::not_equal: return x != y;
    case Op::less: return x < y;
    case Op::less_equal: return x <= y;
    case Op::greater: return x > y;
    case Op::greater_equal: return x >= y;
    case Op::to_f32: return canonical(static_cast<float>(x));
    case Op::to_f64: return canonical(static_cast<double>(x));
    default:
      if constexpr (std::is_floating_point_v<T>)
        return evaluate_real<T>(op, a, b, c);
      else
        return evaluate_integer<T>(op, a, b, c);
  }
}

}  // namespace sf95c::isa
