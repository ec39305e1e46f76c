#include "sf95/lower/expressions.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "sf95/error.h"
#include "sf95/lower/calls.h"
#include "sf95/lower/constants.h"
#include "sf95/lower/constructors.h"
#include "sf95/lower/designators.h"
#include "sf95/lower/operators.h"

namespace sf95c::sf95 {
namespace {

using Kind = syntax::Expr::Kind;

Type literal_type(Unit& unit, const syntax::Expr& literal, Category category,
                  std::optional<std::int64_t> kind = {}) {
  if (!literal.operands.empty()) kind = fold_integer(unit, literal.operands[0]);
  return type_in(unit.world, category, kind, literal.location);
}

Value integer_literal(Unit& unit, const syntax::Expr& literal) {
  const Type type = literal_type(unit, literal, Category::integer);
  std::int64_t number = 0;
  const std::string& text = literal.text;
  if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc() ||
      ir::integer(number, type.machine()).integer() != number) {
    fail(literal.location, fmt::format("this number is too large for {}", type.name()),
         type.kind < 8 ? fmt::format("{}_8 has 64 bits", text) : "");
  }
  return scalar_value(type, ir::integer(number, type.machine()), literal.location);
}

Value real_literal(Unit& unit, const syntax::Expr& literal) {
  std::string text = literal.text;
  if (text.find('q') != std::string::npos) type_of_kind(Category::real, 16, literal.location);
  const Type type = literal_type(unit, literal, Category::real,
                                 text.find('d') != std::string::npos ? std::optional(8) : std::nullopt);
  std::ranges::replace(text, 'd', 'e');
  const double number =
      type.kind == 4 ? std::strtof(text.c_str(), nullptr) : std::strtod(text.c_str(), nullptr);
  if (std::isinf(number)) {
    fail(literal.location, fmt::format("this number is too large for {}", type.name()),
         type.kind == 4 ? "with D for E it has double precision" : "");
  }
  return scalar_value(type, ir::real(number, type.machine()), literal.location);
}

Value boz_literal(const syntax::Expr& literal) {
  const std::string& text = literal.text;
  const int base = text[0] == 'b' ? 2 : text[0] == 'o' ? 8 : 16;
  isa::Bits bits = 0;
  const auto [end, error] = std::from_chars(text.data() + 1, text.data() + text.size(), bits, base);
  if (error != std::errc() || end != text.data() + text.size()) {
    fail(literal.location, fmt::format("this is not a number of at most 64 bits in base {}", base));
  }
  return scalar_value({Category::integer, bits >> 31 == 0 ? 4 : 8}, ir::constant(ir::Type::i64, bits),
                      literal.location);
}

/// Its kind is that of the wider real part.
Value complex_literal(Unit& unit, const syntax::Expr& expr) {
  Type type{Category::complex};
  Exprs parts;
  for (const syntax::Expr& operand : expr.operands) {
    const Value part = evaluate(unit, operand);
    const bool is_real = part.type.is(Category::real);
    parts.push_back(
        require_scalar(part, is_real ? Category::real : Category::integer, "a part of a complex constant"));
    if (is_real) type.kind = std::max(type.kind, part.type.kind);
  }
  return scalar_value(type,
                      ir::pair(ir::convert(parts[0], type.machine()), ir::convert(parts[1], type.machine())),
                      expr.location);
}

Value evaluate_reference(Unit& unit, const syntax::Expr& expr) {
  const syntax::Expr& base = base_of(expr);
  const Symbol* symbol = base.kind == Kind::name ? unit.find(base) : nullptr;
  if (is_designator(symbol, expr)) return designate(unit, *symbol, expr);
  const syntax::Expr& before = expr.operands[0];
  if (expr.kind == Kind::component) {
    if (before.kind == Kind::name) return designate(unit, unit.resolve(before), expr);
    evaluate(unit, before);
    fail(expr.location, "only a variable or a constant has components",
         "assign the value to a variable first");
  }
  return before.kind == Kind::name ? call_function(unit, expr)
                                   : substring(unit, evaluate(unit, before), expr);
}

Value evaluate_name(Unit& unit, const syntax::Expr& name) {
  const Symbol& symbol = unit.resolve(name);
  if (!symbol.is_data()) {
    const bool is_procedure = symbol.definition == nullptr && symbol.namelist.empty();
    fail(name.location,
         fmt::format("'{}' is a {}, and has no value", name.text,
                     is_procedure ? "procedure" : "type or a group"),
         is_procedure ? "a function needs parentheses, even with no arguments" : "");
  }
  return value_of(unit, symbol, name.location);
}

}  // namespace

Value evaluate_any_size(Unit& unit, const syntax::Expr& expr) {
  switch (expr.kind) {
    case Kind::integer: return integer_literal(unit, expr);
    case Kind::real: return real_literal(unit, expr);
    case Kind::logical:
      return scalar_value(literal_type(unit, expr, Category::logical), ir::integer(expr.text == ".true."),
                          expr.location);
    case Kind::text: return text_value(unit.code, expr.text, expr.location);
    case Kind::boz: return boz_literal(expr);
    case Kind::name: return evaluate_name(unit, expr);
    case Kind::complex: return complex_literal(unit, expr);
    case Kind::component:
    case Kind::reference: return evaluate_reference(unit, expr);
    case Kind::unary:
    case Kind::binary: return evaluate_operation(unit, expr);
    case Kind::typed_constructor:
    case Kind::constructor: return construct_array(unit, expr);
    case Kind::parentheses: {
      Value value = evaluate(unit, expr.operands[0]);
      value.place.reset();
      return value;
    }
    case Kind::implied_do:
      fail(expr.location, "an implied DO cannot stand here", "to make an array of it, write (/ ... /)");
    case Kind::range: fail(expr.location, "a range can only be a subscript", "is the array declared?");
    default: fail(expr.location, "expected an expression");
  }
}

void require_known_size(const Value& value) {
  if (value.is_array() && !value.extents.back()) {
    fail(value.location, "the size of this array is not known",
         "it is declared with *; name a section, such as x(1:n)");
  }
}

Value evaluate(Unit& unit, const syntax::Expr& expr) {
  Value value = evaluate_any_size(unit, expr);
  require_known_size(value);
  return value;
}

ir::Expr evaluate_index(Unit& unit, const syntax::Expr& expr, std::string_view role) {
  return ir::convert(require_scalar(evaluate(unit, expr), Category::integer, role), ir::Type::i32);
}

ir::Expr evaluate_condition(Unit& unit, const syntax::Expr& expr) {
  return unit.code.settle([&] {
    return ir::convert(require_scalar(evaluate(unit, expr), Category::logical, "a condition"), ir::Type::i32);
  });
}

}  // namespace sf95c::sf95
