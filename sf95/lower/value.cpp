#include "sf95/lower/value.h"

#include <fmt/format.h>

#include <memory>

#include "sf95/error.h"
#include "sf95/lower/conformance.h"

namespace sf95c::sf95 {

using ir::Expr;

Expr Bounds::extent() const {
  return upper ? at_least_zero(upper - lower + ir::integer(1)) : Expr{};
}

Expr as_element_of(const Type& type, const Expr& element) {
  if (type.is_addressed()) return element;
  if (type.is_complex() == element.is_pair()) return ir::convert(element, type.machine());
  if (element.is_pair()) return ir::convert(element.operands()[0], type.machine());
  return ir::pair(ir::convert(element, type.machine()), ir::real(0, type.machine()));
}

Value scalar_value(Type type, Expr expr, ir::Location location) {
  expr = as_element_of(type, expr);
  return {std::move(type), {}, [expr](const Exprs&) { return expr; }, location};
}

Value element_of(const Value& array, const Exprs& indices) {
  if (!array.is_array()) return array;
  Value element = scalar_value(array.type, array.at(indices), array.location);
  if (array.place) element.place = array.place->part();
  return element;
}

Value hoisted(Code& code, Value value) {
  if (!value || value.is_array() || value.type.is_addressed() || value.scalar().operands().empty())
    return value;
  return scalar_value(value.type, code.reuse(value.scalar()), value.location);
}

Value elemental(Code& code, const Type& type, std::vector<Value> operands, ir::Location location,
                std::function<Expr(const Exprs& elements)> rule) {
  Exprs extents = common_extents(code, operands);
  if (!extents.empty()) {
    for (Value& operand : operands) operand = hoisted(code, std::move(operand));
  }
  auto at = [type, rule = std::move(rule),
             shared = std::make_shared<std::vector<Value>>(std::move(operands))](const Exprs& indices) {
    Exprs elements;
    for (const Value& operand : *shared) elements.push_back(operand ? operand.at(indices) : Expr{});
    return as_element_of(type, rule(elements));
  };
  if (extents.empty()) return scalar_value(type, at({}), location);
  return {type, std::move(extents), std::move(at), location};
}

Value converted(Code& code, Value value, const Type& type) {
  if (value.type.matches(type)) return value;
  const ir::Location location = value.location;
  if ((value.type.category != type.category || type.is_derived()) &&
      !(value.type.is_numeric() && type.is_numeric())) {
    fail(location, fmt::format("this is {}, which cannot become {}", value.type.name(), type.name()),
         value.type.is_text()
             ? "READ makes a number of digits; a Hollerith constant can be given to one only in DATA"
             : "");
  }
  return elemental(code, type, {std::move(value)}, location, [](const Exprs& x) { return x[0]; });
}

Expr size_of(const Exprs& extents) {
  Expr size = ir::integer(1);
  for (const Expr& extent : extents) size = size * extent;
  return size;
}

Expr offset_of(const Exprs& indices, const Exprs& extents) {
  Expr offset = ir::integer(0);
  Expr stride = ir::integer(1);
  for (std::size_t d = 0; d < indices.size(); ++d) {
    offset = offset + (indices[d] - ir::integer(1)) * stride;
    stride = stride * extents[d];
  }
  return offset;
}

Expr at_least_zero(const Expr& value) {
  if (value.is(ir::Op::max) && value.operands()[1].integer() == 0) return value;
  return ir::combine(ir::Op::max, value, ir::integer(0));
}

Exprs new_counters(Code& code, int rank) {
  Exprs counters;
  for (int d = 1; d <= rank; ++d) {
    counters.push_back(code.temporary(fmt::format("k{}", d), ir::Type::i32));
    code.program.variables[counters.back().variable()].meaning = fmt::format("dimension {}", d);
  }
  return counters;
}

void nest_loops(Code& code, const Exprs& counters, const Exprs& extents, ir::Block body, Author author,
                bool is_backward) {
  for (std::size_t d = 0; d < counters.size(); ++d) {
    body = code.block([&] { code.loop(counters[d], extents[d], std::move(body), author, is_backward); });
  }
  code.append(std::move(body));
}

void for_each_index(Code& code, const Exprs& extents, const std::function<void(const Exprs& indices)>& body,
                    Author author) {
  const Exprs counters = new_counters(code, static_cast<int>(extents.size()));
  nest_loops(code, counters, extents, code.block([&] { body(counters); }), author);
}

Expr require_scalar(const Value& value, Category category, std::string_view role) {
  if (!value.type.is(category)) {
    fail(value.location,
         fmt::format("{} must be {}, and this is {}", role, Type{category}.name(), value.type.name()));
  }
  if (value.is_array()) {
    fail(value.location, fmt::format("{} must be a scalar, and this is an array", role),
         category == Category::logical ? "ANY or ALL makes one value of it" : "");
  }
  return value.scalar();
}

}  // namespace sf95c::sf95
