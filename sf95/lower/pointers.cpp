#include "sf95/lower/pointers.h"

#include <fmt/format.h>

#include "sf95/error.h"
#include "sf95/lower/conformance.h"
#include "sf95/lower/designators.h"
#include "sf95/lower/expressions.h"
#include "sf95/lower/type_specs.h"

namespace sf95c::sf95 {
namespace {

using Kind = syntax::Expr::Kind;

Value evaluate_target(Unit& unit, const Value& pointer, const syntax::Expr& expr) {
  Value target = evaluate(unit, expr);
  const std::optional<Place>& place = target.place;
  if (!place || place->is_scattered ||
      !(place->is_behind_pointer || (place->symbol != nullptr && place->symbol->is_target)))
    fail(expr.location, "a pointer cannot point at this",
         "it must be a POINTER or a TARGET, or a regular section of one");
  if (!target.type.matches(pointer.type))
    fail(expr.location,
         fmt::format("this is {}, and the pointer is {}", target.type.name(), pointer.type.name()));
  require_within_bounds(unit.code, target);
  return target;
}

/// As in p(1:m, 1:n) => v.
void remap(Unit& unit, const Value& pointer, const Shape& shape, const syntax::Expr& expr) {
  const Value target = evaluate_target(unit, pointer, expr);
  if (!target.is_array() || (target.rank() > 1 && !target.place->is_contiguous))
    fail(expr.location, "to take another shape, this must be a vector or a whole array");
  Value view{target.type,
             {},
             [&](const Exprs&) { return target.first(); },
             {},
             Place{.shape = shape, .is_whole = true}};
  ir::Expr stride = target.place->strides[0];
  for (const Bounds& bounds : shape) {
    view.extents.push_back(bounds.extent());
    view.place->strides.push_back(stride);
    stride = stride * bounds.extent();
  }
  point_at(unit.code, pointer, view);
}

}  // namespace

void assign_pointer(Unit& unit, const Value& pointer, const syntax::Expr& target, const Exprs& lower) {
  if (descriptor_of(pointer) == nullptr) fail(target.location, "only a pointer can be NULL()");
  if (is_null(unit, target)) {
    nullify(unit.code, pointer);
    return;
  }
  const Value value = evaluate_target(unit, pointer, target);
  if (value.rank() != pointer.rank())
    fail(target.location,
         fmt::format("this has rank {}, and the pointer has rank {}", value.rank(), pointer.rank()));
  point_at(unit.code, pointer, value, lower);
}

void lower_pointer_assignment(Unit& unit, const Symbol& symbol, const syntax::Assignment& assignment) {
  const syntax::Expr& left = assignment.target;
  const bool has_bounds = left.kind == Kind::reference;
  const Value pointer = designate(unit, symbol, has_bounds ? left.operands[0] : left);
  if (!is_pointer(pointer))
    fail(left.location, "this is not a pointer", "declare it POINTER, or assign with '='");
  if (has_bounds && std::ssize(arguments_of(left)) != pointer.rank())
    fail(left.location, "this needs bounds for each dimension");
  Shape shape;
  Exprs lower;
  for (const syntax::Expr& each : has_bounds ? arguments_of(left) : std::span<const syntax::Expr>{}) {
    if (each.kind != Kind::range || !each.operands[0])
      fail(each.location, "a pointer takes bounds such as 0: or 1:n");
    lower.push_back(evaluate_index(unit, each.operands[0], "a bound"));
    if (each.operands[1]) shape.push_back({lower.back(), evaluate_index(unit, each.operands[1], "a bound")});
  }
  if (shape.empty()) {
    assign_pointer(unit, pointer, assignment.value, lower);
    return;
  }
  if (shape.size() != lower.size()) fail(left.location, "give all upper bounds here, or none");
  remap(unit, pointer, shape, assignment.value);
}

}  // namespace sf95c::sf95
