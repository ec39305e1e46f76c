#include "sf95/lower/assignment.h"

#include <fmt/format.h>

#include <algorithm>

#include "sf95/error.h"
#include "sf95/lower/allocation.h"
#include "sf95/lower/calls.h"
#include "sf95/lower/conformance.h"
#include "sf95/lower/designators.h"
#include "sf95/lower/expressions.h"
#include "sf95/lower/overlap.h"
#include "sf95/lower/pointers.h"

namespace sf95c::sf95 {
namespace {

using Kind = syntax::Expr::Kind;

void store_if(Code& code, const Value& target, const Value& source, const Value& mask, const Exprs& indices) {
  code.when(mask ? mask.at(indices) : ir::integer(1), [&] { store_element(code, target, source, indices); });
}

void assign_through_temporary(Code& code, const Value& target, const Value& source, Value mask) {
  if (mask && !(mask.place && mask.place->symbol == nullptr)) mask = materialised(code, mask);
  const Value temporary = new_temporary(code, target.type, target.extents);
  for_each_index(code, target.extents,
                 [&](const Exprs& indices) { store_if(code, temporary, source, mask, indices); });
  for_each_index(code, target.extents,
                 [&](const Exprs& indices) { store_if(code, target, temporary, mask, indices); });
}

/// Old code assigns the one to the other.
Value between_integer_and_logical(Unit& unit, Value source, const Type& wanted) {
  if (std::set{source.type.category, wanted.category} != std::set{Category::integer, Category::logical})
    return source;
  const ir::Location location = source.location;
  unit.world.diagnostics.add(
      {ir::Severity::warning,
       location,
       fmt::format("this is {}, and is assigned to {}", source.type.name(), wanted.name()),
       {"true is 1, and any number but 0 is true"}});
  return elemental(unit.code, wanted, {std::move(source)}, location,
                   [](const Exprs& x) { return ir::combine(ir::Op::not_equal, x[0], ir::integer(0)); });
}

bool is_same(const syntax::Expr& a, const syntax::Expr& b) {
  return a.kind == b.kind && a.text == b.text && std::ranges::equal(a.operands, b.operands, is_same);
}

/// Whether the expression has the array's shape because the array is an operand of its intrinsic operators.
bool has_operand(const syntax::Expr& expr, const syntax::Expr& array) {
  if (expr.kind != Kind::unary && expr.kind != Kind::binary && expr.kind != Kind::parentheses)
    return is_same(expr, array);
  return std::ranges::any_of(expr.operands,
                             [&](const syntax::Expr& each) { return has_operand(each, array); });
}

}  // namespace

const Symbol& assigned_symbol(Unit& unit, const syntax::Assignment& assignment) {
  const syntax::Expr& target = assignment.target;
  const syntax::Expr& name = base_of(target);
  const Symbol* symbol =
      target.kind == Kind::name || target.kind == Kind::component ? &unit.resolve(name) : unit.find(name);
  if (is_designator(symbol, target)) return *symbol;
  if (symbol != nullptr && !symbol->is_data()) {
    fail(name.location, fmt::format("'{}' is a procedure, so it cannot be assigned", name.text));
  }
  if (symbol == nullptr && unit.lacks_a_module) throw AlreadyReported();
  fail(name.location, fmt::format("'{}' is not an array", name.text),
       "declare its bounds; a statement function must come before all executable statements");
}

void assign(Code& code, const Value& target, Value source, Value mask) {
  source = converted(code, std::move(source), target.type);
  if (!target.is_array()) {
    if (source.is_array()) fail(source.location, "an array cannot be assigned to a scalar");
    if (mask) fail(target.location, "WHERE assigns to arrays, and this is a scalar");
    store_element(code, target, source, {});
    return;
  }
  common_extents(code, {target, mask, source});
  source = hoisted(code, std::move(source));
  const Exprs counters = new_counters(code, target.rank());
  ir::Block body = code.block([&] { store_if(code, target, source, mask, counters); });
  const Overlap overlap = find_overlap(code.program, body, target.place->variable, counters, true);
  const auto directly = [&] {
    nest_loops(code, counters, target.extents, std::move(body), Author::source,
               overlap.order == Order::backward);
  };
  code.when(
      overlap.order == Order::none ? ir::integer(0) : overlap.condition, directly,
      [&] { assign_through_temporary(code, target, source, mask); }, Author::compiler);
}

void assign_whole(Code& code, const Value& target, Value source, bool source_reads_target) {
  const Descriptor* holder = is_allocatable(target) ? descriptor_of(target) : nullptr;
  if (holder != nullptr && (source.rank() == target.rank() || holder->has_deferred_length)) {
    source = converted(code, std::move(source), target.type);
    const Shape shape = source.rank() != target.rank()           ? holder->shape
                        : source.place && source.place->is_whole ? source.place->shape
                                                                 : shape_from_one(source.extents);
    if (source_reads_target && (source.is_array() || source.type.is_text()))
      source = materialised(code, source);
    reallocate(code, target, shape, source.type.length);
  }
  assign(code, target, std::move(source));
}

bool assign_by_interface(Unit& unit, const Value& target, Value source, Value mask) {
  const bool is_intrinsic =
      !target.type.is_derived() && (target.type.category == source.type.category ||
                                    (target.type.is_numeric() && source.type.is_numeric()));
  if (is_intrinsic && (!source.is_array() || source.rank() == target.rank())) return false;
  Code& code = unit.code;
  const auto call = [&](const Value& left, const Value& right) {
    return call_defined(unit, "assignment(=)", {left, right}, target.location).has_value();
  };
  bool applies = false;
  code.block([&] { applies = call(target, source); });
  if (!applies) return false;
  if (!mask) {
    const bool is_apart = source.place && target.place && source.place->symbol != target.place->symbol;
    return call(target, is_apart ? source : materialised(code, source));
  }
  mask = materialised(code, mask);
  const Value values = new_temporary(code, source.type, common_extents(code, {target, mask, source}));
  for_each_index(code, target.extents,
                 [&](const Exprs& indices) { store_if(code, values, source, mask, indices); });
  for_each_index(code, target.extents, [&](const Exprs& indices) {
    code.when(mask.at(indices), [&] { call(element_of(target, indices), element_of(values, indices)); });
  });
  return true;
}

void lower_assignment(Unit& unit, const syntax::Assignment& assignment) {
  const Symbol& symbol = assigned_symbol(unit, assignment);
  if (assignment.is_pointer) {
    lower_pointer_assignment(unit, symbol, assignment);
    return;
  }
  const Value target = designate(unit, symbol, assignment.target);
  require_definable(unit, target);
  require_known_size(target);
  Value source = evaluate(unit, assignment.value);
  if (assign_by_interface(unit, target, source)) return;
  source = between_integer_and_logical(unit, std::move(source), target.type);
  if (!target.type.is_addressed() && has_operand(assignment.value, assignment.target)) {
    assign(unit.code, target, std::move(source));
  } else {
    const bool may_read_it = mentions(assignment.value, symbol.name) || symbol.is_target;
    assign_whole(unit.code, target, std::move(source), may_read_it);
  }
}

}  // namespace sf95c::sf95
