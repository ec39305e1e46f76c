#pragma once

// The scalar operations. The IR, the host and the clusters share them, so that a value does not depend on
// where it is computed.

#include <cstdint>
#include <optional>
#include <string_view>

namespace sf95c::isa {

/// A logical value is an integer that is 0 or 1.
enum class Type : std::uint8_t { i8, i16, i32, i64, f32, f64 };

constexpr bool is_real(Type type) {
  return type == Type::f32 || type == Type::f64;
}

constexpr int size_of(Type type) {
  switch (type) {
    case Type::i8: return 1;
    case Type::i16: return 2;
    case Type::i32:
    case Type::f32: return 4;
    default: return 8;
  }
}

/// A value of any type. In normal form an integer is sign-extended and an f32 is zero-extended. Operations
/// read only the low bytes of an operand, and give results in normal form.
using Bits = std::uint64_t;

/// An operation comes with one type: that of its operands. Exceptions are noted.
enum class Op : std::uint8_t {
  copy,
  select,  ///< (condition, if true, if false). The condition is an i32.
  add,     ///< Integers wrap.
  subtract,
  multiply,
  multiply_add,  ///< a * b + c, rounded twice.
  divide,        ///< Integers truncate, and give 0 for a divisor of 0.
  remainder,     ///< Fortran's MOD; 0 for an integer divisor of 0.
  negate,
  abs,
  copy_sign,  ///< Reals only.
  min,        ///< For reals, a NaN loses to a number; of equals, the first wins.
  max,
  sqrt,

  equal,  ///< Comparisons give an i32.
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,

  logical_and,  ///< On i32 values that are 0 or 1.
  logical_or,
  bit_and,
  bit_or,
  bit_xor,
  bit_not,
  shift_left,  ///< The count is an i32; one that is negative or not below the width shifts every bit out.
  shift_right,
  shift_right_signed,

  to_i8,  ///< Conversions. A real truncates; out of range, it gives the most negative i32 or i64.
  to_i16,
  to_i32,
  to_i64,
  to_f32,
  to_f64,
  reinterpret,  ///< The same bits, between i32 and f32 or between i64 and f64.
  truncate,     ///< Real to whole real, like the next three.
  floor,
  ceiling,
  round,  ///< Halves go away from zero.

  // The library functions, which only the host has.
  power,
  power_integer,  ///< A real to the power of an i32.
  exp,
  log,
  log10,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  atan2,
  sinh,
  cosh,
  tanh,
  asinh,
  acosh,
  atanh,
  erf,
  erfc,
  gamma,
  log_gamma,
  hypot,
  log_hypot,  ///< The real part of a complex logarithm.
};

constexpr int op_count = static_cast<int>(Op::log_hypot) + 1;

constexpr int operand_count(Op op) {
  if (op == Op::select || op == Op::multiply_add) return 3;
  if (op == Op::power || op == Op::power_integer || op == Op::atan2 || op >= Op::hypot) return 2;
  const bool unary = op == Op::copy || op == Op::negate || op == Op::abs || op == Op::sqrt ||
                     op == Op::bit_not || op >= Op::to_i8;
  return unary ? 1 : 2;
}

constexpr bool is_comparison(Op op) {
  return op >= Op::equal && op <= Op::greater_equal;
}

/// The type that operand `index` must have.
Type operand_type(Op op, Type type, int index);
Type result_type(Op op, Type type);

/// Whether the operation exists for the type: there is no `sqrt` of an integer, nor `bit_and` of a real.
bool is_defined(Op op, Type type);

/// Whether exchanging the first two operands never changes a bit of the result.
bool is_commutative(Op op, Type type);

/// Floating-point operations that one execution counts for. Add, subtract, multiply, divide, square root and
/// library functions count one, and multiply-add two; comparisons, selects and conversions do not count.
int flops(Op op, Type type);

/// Whether it is real or integer arithmetic or logic, rather than a move of a value.
constexpr bool is_arithmetic(Op op) {
  return op != Op::copy && op != Op::reinterpret;
}

/// Never traps. Arithmetic gives one canonical NaN; copy, select, negate, abs and copy_sign keep payloads.
/// core/isa/arithmetic.h has the same as templates, for inner loops.
Bits evaluate(Op op, Type type, Bits a, Bits b = 0, Bits c = 0);

Bits normalise(Type type, Bits bits);
Bits real_bits(Type type, double value);
double real_value(Type type, Bits bits);

std::string_view name_of(Op op);
std::string_view name_of(Type type);
std::optional<Op> op_named(std::string_view name);
std::optional<Type> type_named(std::string_view name);

}  // namespace sf95c::isa
