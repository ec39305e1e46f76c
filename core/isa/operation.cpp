#include "core/isa/operation.h"

#include <algorithm>
#include <array>

#include "core/isa/arithmetic.h"

namespace sf95c::isa {
namespace {

constexpr std::array<std::string_view, op_count> op_names = {"copy",
                                                             "select",
                                                             "add",
                                                             "subtract",
                                                             "multiply",
                                                             "multiply_add",
                                                             "divide",
                                                             "remainder",
                                                             "negate",
                                                             "abs",
                                                             "copy_sign",
                                                             "min",
                                                             "max",
                                                             "sqrt",
                                                             "equal",
                                                             "not_equal",
                                                             "less",
                                                             "less_equal",
                                                             "greater",
                                                             "greater_equal",
                                                             "logical_and",
                                                             "logical_or",
                                                             "bit_and",
                                                             "bit_or",
                                                             "bit_xor",
                                                             "bit_not",
                                                             "shift_left",
                                                             "shift_right",
                                                             "shift_right_signed",
                                                             "to_i8",
                                                             "to_i16",
                                                             "to_i32",
                                                             "to_i64",
                                                             "to_f32",
                                                             "to_f64",
                                                             "reinterpret",
                                                             "truncate",
                                                             "floor",
                                                             "ceiling",
                                                             "round",
                                                             "power",
                                                             "power_integer",
                                                             "exp",
                                                             "log",
                                                             "log10",
                                                             "sin",
                                                             "cos",
                                                             "tan",
                                                             "asin",
                                                             "acos",
                                                             "atan",
                                                             "atan2",
                                                             "sinh",
                                                             "cosh",
                                                             "tanh",
                                                             "asinh",
                                                             "acosh",
                                                             "atanh",
                                                             "erf",
                                                             "erfc",
                                                             "gamma",
                                                             "log_gamma",
                                                             "hypot",
                                                             "log_hypot"};
static_assert(op_names.back() == "log_hypot");

constexpr std::array<std::string_view, 6> type_names = {"i8", "i16", "i32", "i64", "f32", "f64"};

template <class Enum, std::size_t size>
std::optional<Enum> find_name(const std::array<std::string_view, size>& names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

Type operand_type(Op op, Type type, int index) {
  const bool counts = (op >= Op::shift_left && op <= Op::shift_right_signed) || op == Op::power_integer;
  return (op == Op::select && index == 0) || (counts && index == 1) ? Type::i32 : type;
}

Type result_type(Op op, Type type) {
  if (is_comparison(op)) return Type::i32;
  if (op >= Op::to_i8 && op <= Op::to_f64) {
    return static_cast<Type>(static_cast<int>(op) - static_cast<int>(Op::to_i8));
  }
  if (op != Op::reinterpret) return type;
  if (size_of(type) == 4) return is_real(type) ? Type::i32 : Type::f32;
  return is_real(type) ? Type::i64 : Type::f64;
}

bool is_defined(Op op, Type type) {
  if (op == Op::logical_and || op == Op::logical_or) return type == Type::i32;
  if (op >= Op::bit_and && op <= Op::shift_right_signed) return !is_real(type);
  if (op == Op::reinterpret) return size_of(type) >= 4;
  if (op == Op::copy_sign || op == Op::sqrt || (op >= Op::truncate && op != Op::power)) return is_real(type);
  return true;
}

bool is_commutative(Op op, Type type) {
  if (op == Op::min || op == Op::max)
    return !is_real(type);  // the zeros of a real are equal but not the same
  return op == Op::add || op == Op::multiply || op == Op::multiply_add || op == Op::equal ||
         op == Op::not_equal || (op >= Op::logical_and && op <= Op::bit_xor);
}

int flops(Op op, Type type) {
  if (!is_real(type)) return 0;
  if (op == Op::multiply_add) return 2;
  return (op >= Op::add && op <= Op::remainder) || op == Op::sqrt || op >= Op::power ? 1 : 0;
}

Bits evaluate(Op op, Type type, Bits a, Bits b, Bits c) {
  switch (type) {
    case Type::i8: return evaluate_as<std::int8_t>(op, a, b, c);
    case Type::i16: return evaluate_as<std::int16_t>(op, a, b, c);
    case Type::i32: return evaluate_as<std::int32_t>(op, a, b, c);
    case Type::i64: return evaluate_as<std::int64_t>(op, a, b, c);
    case Type::f32: return evaluate_as<float>(op, a, b, c);
    default: return evaluate_as<double>(op, a, b, c);
  }
}

Bits normalise(Type type, Bits bits) {
  return evaluate(Op::copy, type, bits);
}

Bits real_bits(Type type, double value) {
  return type == Type::f32 ? to_bits(static_cast<float>(value)) : to_bits(value);
}

double real_value(Type type, Bits bits) {
  return type == Type::f32 ? from_bits<float>(bits) : from_bits<double>(bits);
}

std::string_view name_of(Op op) {
  return op_names.at(static_cast<int>(op));
}

std::string_view name_of(Type type) {
  return type_names.at(static_cast<int>(type));
}

std::optional<Op> op_named(std::string_view name) {
  return find_name<Op>(op_names, name);
}

std::optional<Type> type_named(std::string_view name) {
  return find_name<Type>(type_names, name);
}

}  // namespace sf95c::isa
