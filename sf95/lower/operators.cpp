#include "sf95/lower/operators.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sf95/error.h"
#include "sf95/lower/calls.h"
#include "sf95/lower/complex.h"
#include "sf95/lower/designators.h"
#include "sf95/lower/expressions.h"

namespace sf95c::sf95 {
namespace {

using ir::Expr;
using ir::Op;

struct Spelling {
  std::string_view text;
  Op op;
};

constexpr auto spellings = std::to_array<Spelling>({
    {"+", Op::add},
    {"-", Op::subtract},
    {"*", Op::multiply},
    {"/", Op::divide},
    {"**", Op::power},
    {"==", Op::equal},
    {"/=", Op::not_equal},
    {"<", Op::less},
    {"<=", Op::less_equal},
    {">", Op::greater},
    {">=", Op::greater_equal},
    {".and.", Op::logical_and},
    {".or.", Op::logical_or},
    {".eqv.", Op::equal},
    {".neqv.", Op::not_equal},
    {".xor.", Op::not_equal},
});

/// Multiplies in the order of `isa::real_power`, which is gfortran's.
Expr multiply_out(Code& code, Expr base, std::int64_t exponent, const Expr& one, Expr result = {}) {
  for (std::int64_t rest = std::abs(exponent); rest != 0; rest /= 2) {
    if (rest > 1) base = code.reuse(base);
    if (rest % 2 != 0) result = result ? operate(code, Op::multiply, result, base) : base;
    if (rest > 1) base = operate(code, Op::multiply, base, base);
  }
  return exponent == 0 ? one : exponent < 0 ? operate(code, Op::divide, one, result) : result;
}

Expr multiply_out(Code& code, const Expr& base, std::int64_t exponent) {
  return multiply_out(code, base, exponent, ir::convert(ir::integer(1), base.type()));
}

/// By squaring, as gfortran's library does it: a negative power starts from the inverse.
Expr complex_power(Code& code, const Type& type, const Expr& base, const Expr& exponent) {
  if (exponent.is_pair() || isa::is_real(exponent.type()))
    return operate(code, Op::power, as_element_of(type, base), as_element_of(type, exponent));
  const Expr one = as_element_of(type, ir::integer(1));
  if (const std::optional<std::int64_t> known = exponent.integer()) {
    // The library's product starts from 1, which shows in infinities and the signs of zeros.
    const bool is_written_out = *known >= -1 && *known <= 2;
    return multiply_out(code, *known < 0 ? operate(code, Op::divide, one, base) : base, std::abs(*known), one,
                        is_written_out ? Expr{} : one);
  }
  const Expr zero = ir::integer(0);
  const Expr factor = code.variable("factor", base, Author::source);
  const Expr rest = code.variable("exponent", exponent, Author::source);
  Expr result = code.variable("power", one, Author::source);
  code.when(ir::combine(Op::less, rest, zero),
            [&] { code.assign(factor, operate(code, Op::divide, one, factor)); });
  const ir::LabelId done = code.label_count++;
  code.add(ir::Forever{code.block([&] {
    code.when(ir::combine(Op::not_equal, ir::combine(Op::bit_and, rest, ir::integer(1)), zero),
              [&] { code.assign(result, operate(code, Op::multiply, result, factor)); });
    code.assign(rest, rest / ir::integer(2));
    code.when(ir::combine(Op::equal, rest, zero), [&] { code.add(ir::Jump{done}); });
    code.assign(factor, operate(code, Op::multiply, factor, factor));
  })});
  code.add(ir::Label{done}, Author::compiler);
  return result;
}

Expr power(Code& code, const Expr& base, const Expr& exponent) {
  const std::optional<std::int64_t> known = exponent.integer();
  if (isa::is_real(exponent.type())) {
    const ir::Type type = std::max(base.type(), exponent.type());
    return library_function(Op::power, {ir::convert(base, type), ir::convert(exponent, type)});
  }
  if (isa::is_real(base.type())) {
    if (known && base.is_constant()) {
      const long double exact =
          std::pow(static_cast<long double>(isa::real_value(base.type(), base.bits())), *known);
      return ir::real(static_cast<double>(exact), base.type());
    }
    return known ? multiply_out(code, base, *known)
                 : ir::apply(Op::power_integer, {base, ir::convert(exponent, ir::Type::i32)});
  }
  const Expr wide = ir::convert(base, std::max(base.type(), exponent.type()));
  if (known >= 0) return multiply_out(code, wide, *known);
  if (base.integer() == 2 && exponent.type() == ir::Type::i32) {
    return ir::apply(Op::shift_left, {ir::integer(1, wide.type()), exponent});
  }
  return ir::combine(Op::power, wide, exponent);
}

Value arithmetic(Code& code, Op op, Value a, Value b, ir::Location location) {
  const Type type = common_type(a.type, b.type);
  if (op == Op::power) {
    return elemental(code, type, {std::move(a), std::move(b)}, location, [&code, type](const Exprs& x) {
      return type.is_complex() ? complex_power(code, type, x[0], x[1]) : power(code, x[0], x[1]);
    });
  }
  return elemental(code, type, {converted(code, std::move(a), type), converted(code, std::move(b), type)},
                   location, [op, &code](const Exprs& x) { return operate(code, op, x[0], x[1]); });
}

Value concatenate(Code& code, Value a, Value b, ir::Location location) {
  const Expr left = a.type.length;
  const Expr right = b.type.length;
  const Type type = text_type(code.remember(left + right));
  return elemental(code, type, {std::move(a), std::move(b)}, location, [=, &code](const Exprs& x) {
    Expr result = new_temporary(code, type, {}).scalar();
    code.call(isa::Routine::assign_text, {result, left, x[0], left});
    code.call(isa::Routine::assign_text, {skip_characters(result, left), right, x[1], right});
    return result;
  });
}

Value evaluate_unary(Unit& unit, const syntax::Expr& expr) {
  Value operand = evaluate(unit, expr.operands[0]);
  const Type type = operand.type;
  if (expr.text == ".not." ? !type.is(Category::logical) : expr.text[0] == '.' || !type.is_numeric()) {
    if (auto result = call_defined(unit, "operator(" + expr.text + ")", {operand}, expr.location))
      return std::move(*result);
    fail(expr.location, fmt::format("'{}' does not apply to {}", expr.text, type.name()));
  }
  return elemental(unit.code, type, {std::move(operand)}, expr.location,
                   [&code = unit.code, sign = expr.text[0]](const Exprs& x) {
                     if (sign != '-') return sign == '+' ? x[0] : ir::logical_not(x[0]);
                     return x[0].is_pair() ? complex_function(code, Op::negate, x[0])
                                           : ir::apply(Op::negate, x);
                   });
}

/// For operands to which the intrinsic operator does not apply.
Value defined_operation(Unit& unit, const syntax::Expr& expr, const Value& a, const Value& b) {
  if (auto result = call_defined(unit, "operator(" + expr.text + ")", {a, b}, expr.location))
    return std::move(*result);
  const bool compares_logicals = a.type.is(Category::logical) && b.type.is(Category::logical);
  fail(expr.location,
       fmt::format("'{}' does not apply to {} and {}", expr.text, a.type.name(), b.type.name()),
       compares_logicals ? "logical values are compared with .EQV. and .NEQV." : "");
}

Value evaluate_operand(Unit& unit, const syntax::Expr& operation, int side) {
  const syntax::Expr& operand = operation.operands[side];
  const bool may_be_cut = (operation.text == "==" || operation.text == "/=") &&
                          operand.kind == syntax::Expr::Kind::reference &&
                          base_of(operand).kind == syntax::Expr::Kind::name;
  const Symbol* symbol = may_be_cut ? unit.find(base_of(operand)) : nullptr;
  return is_designator(symbol, operand) ? designate(unit, *symbol, operand, Subscripts::cut)
                                        : evaluate(unit, operand);
}

bool are_conformable(const Value& a, const Value& b) {
  return !a.is_array() || !b.is_array() || a.rank() == b.rank();
}

}  // namespace

Value evaluate_operation(Unit& unit, const syntax::Expr& expr) {
  if (expr.kind == syntax::Expr::Kind::unary) return evaluate_unary(unit, expr);
  Code& code = unit.code;
  Value a = evaluate_operand(unit, expr, 0);
  const auto* const spelling = std::ranges::find(spellings, expr.text, &Spelling::text);
  const Op op = spelling == spellings.end() ? Op::copy : spelling->op;
  const bool connects = op == Op::logical_and || op == Op::logical_or;
  Value b;
  if (connects && !a.is_array() && a.type.is(Category::logical)) {
    const Expr guarded = code.connect(op, ir::convert(a.scalar(), ir::Type::i32), [&] {
      b = evaluate(unit, expr.operands[1]);
      return b.is_array() || !b.type.is(Category::logical) ? Expr{} : b.scalar();
    });
    if (guarded) return scalar_value(common_type(a.type, b.type), guarded, expr.location);
  }
  b = evaluate_operand(unit, expr, 1);
  if (!are_conformable(a, b)) {
    if (auto result = call_defined(unit, "operator(" + expr.text + ")", {a, b}, expr.location))
      return std::move(*result);
  }

  if (connects || expr.text.ends_with("eqv.") || expr.text == ".xor.") {
    if (!a.type.is(Category::logical) || !b.type.is(Category::logical))
      return defined_operation(unit, expr, a, b);
    const Type type = common_type(a.type, b.type);
    return elemental(code, type, {std::move(a), std::move(b)}, expr.location, [op](const Exprs& x) {
      return ir::apply(op, {ir::convert(x[0], ir::Type::i32), ir::convert(x[1], ir::Type::i32)});
    });
  }
  const bool are_texts = a.type.is_text() && b.type.is_text();
  const bool are_numbers = a.type.is_numeric() && b.type.is_numeric();
  if (expr.text == "//" && are_texts) return concatenate(code, std::move(a), std::move(b), expr.location);
  const bool is_ordered =
      op == Op::equal || op == Op::not_equal || (!a.type.is_complex() && !b.type.is_complex());
  if (isa::is_comparison(op) && (are_texts || (are_numbers && is_ordered)))
    return compare(code, op, std::move(a), std::move(b), expr.location);
  if (op == Op::copy || isa::is_comparison(op) || !are_numbers) return defined_operation(unit, expr, a, b);
  return arithmetic(code, op, std::move(a), std::move(b), expr.location);
}

Type common_type(const Type& a, const Type& b) {
  Type type = a.machine() >= b.machine() ? a : b;
  if (a.is_complex() || b.is_complex()) type.category = Category::complex;
  return type;
}

Value compare(Code& code, Op op, Value a, Value b, ir::Location location) {
  const Expr left = a.type.length;
  const Expr right = b.type.length;
  const Type type = common_type(a.type, b.type);
  return elemental(
      code, {Category::logical}, {std::move(a), std::move(b)}, location, [=, &code](const Exprs& x) {
        if (!left) return operate(code, op, as_element_of(type, x[0]), as_element_of(type, x[1]));
        const Expr order = code.call(isa::Routine::compare_text, {x[0], left, x[1], right}, ir::Type::i32);
        return ir::apply(op, {order, ir::integer(0)});
      });
}

Expr library_function(Op op, const Exprs& operands) {
  if (!std::ranges::all_of(operands, &Expr::is_constant)) return ir::apply(op, operands);
  Exprs wide;
  for (const Expr& operand : operands) wide.push_back(ir::convert(operand, ir::Type::f64));
  return ir::convert(ir::apply(op, wide), operands[0].type());
}

}  // namespace sf95c::sf95
