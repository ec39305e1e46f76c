// Questions about a variable, whatever its value.

#include "sf95/error.h"
#include "sf95/intrinsics/table.h"
#include "sf95/lower/expressions.h"

namespace sf95c::sf95 {
namespace {

using ir::Expr;

/// The element of the list that DIM names, or the whole list.
Value by_dimension(const Arguments& a, const Exprs& list) {
  const Type type = a.result(Category::integer);
  const bool has_dimension = a.values.size() > 1 && a[1];
  if (has_dimension && a[1].scalar().is_constant()) {
    const Expr& chosen = list[*a.dimension(1, a[0].rank())];
    if (chosen) return a.integer(chosen);
  }
  if (!list.empty() && !list.back() && (!has_dimension || a[1].scalar().is_constant()))
    require_known_size(a[0]);
  const Value all = list_value(
      a.code, type, {list.begin(), std::ranges::find(list, false, &Expr::operator bool)}, a.location);
  return has_dimension ? element_of(all, {ir::convert(a[1].scalar(), ir::Type::i32)}) : all;
}

/// A section, an expression and an empty dimension count from 1.
auto bound(bool is_upper) {
  return [is_upper](const Arguments& a) {
    const Place* whole = a[0].place && a[0].place->is_whole ? &*a[0].place : nullptr;
    Exprs list;
    for (int d = 0; d < a[0].rank(); ++d) {
      const Expr& extent = a[0].extents[d];
      const Expr usual = is_upper ? extent : ir::integer(1);
      if (whole == nullptr || whole->shape[d].lower.integer() == 1) {
        list.push_back(usual);
        continue;
      }
      const Expr& declared = is_upper ? whole->shape[d].upper : whole->shape[d].lower;
      const Expr empty = ir::integer(is_upper ? 0 : 1);
      list.push_back(extent
                         ? ir::select(ir::combine(ir::Op::greater, extent, ir::integer(0)), declared, empty)
                         : declared);
    }
    return by_dimension(a, list);
  };
}

Value size(const Arguments& a) {
  if (a[1]) return by_dimension(a, a[0].extents);
  require_known_size(a[0]);
  return a.integer(size_of(a[0].extents));
}

Value allocated(const Arguments& a) {
  if (!is_allocatable(a[0])) fail(a[0].location, "this is not an ALLOCATABLE array");
  return scalar_value({Category::logical}, has_target(a[0]));
}

/// No pointer is associated with an empty array.
Value associated(const Arguments& a) {
  if (!is_pointer(a[0])) fail(a[0].location, "this is not a POINTER");
  Expr is_so = has_target(a[0]);
  const auto require = [&](ir::Op op, const Expr& x, const Expr& y) {
    is_so = ir::combine(ir::Op::logical_and, is_so, ir::combine(op, x, y));
  };
  if (const Value& target = a[1]) {
    if (!target.place || target.place->is_scattered || target.rank() != a[0].rank())
      fail(target.location, "this pointer could not point at this");
    require(ir::Op::equal, descriptor_of(a[0])->base, address_of(target));
    for (int d = 0; d < target.rank(); ++d) {
      require(ir::Op::equal, a[0].extents[d], target.extents[d]);
      require(ir::Op::greater, a[0].extents[d], ir::integer(0));
      require(ir::Op::equal, a[0].place->strides[d], target.place->strides[d]);
    }
  }
  return scalar_value({Category::logical}, is_so);
}

/// The two names have the same bytes in turn.
Value move_allocation(const Arguments& a) {
  if (!is_allocatable(a[0]) || !is_allocatable(a[1]) || a[0].rank() != a[1].rank() ||
      !a[0].type.matches(a[1].type))
    fail(a.location, "MOVE_ALLOC takes two allocatable variables of one type and rank");
  for (const Value& each : a.values) {
    ir::Variable& variable = a.code.program.variables[each.place->variable];
    variable.has_aliases = true;
    variable.is_component = false;
  }
  deallocate(a.code, a[1]);
  point_at(a.code, a[1], a[0]);
  nullify(a.code, a[0]);
  return {};
}

Value present(const Arguments& a) {
  const ir::Expr is_there = presence_of(a[0]);
  if (!is_there) fail(a[0].location, "this is not an OPTIONAL dummy argument");
  return scalar_value({Category::logical}, is_there);
}

Value bit_size(const Arguments& a) {
  return scalar_value(a[0].type, ir::integer(std::int64_t{8} * a[0].type.kind));
}

}  // namespace

Intrinsics inquiry_intrinsics() {
  return {
      {"allocated", "array:*", allocated},
      {"associated", "pointer: target:?", associated},
      {"bit_size", "i:i*", bit_size},
      {"kind", "x:*", [](const Arguments& a) { return a.integer(ir::integer(a[0].type.kind)); }},
      {"lbound", "array:#* dim:i!? kind", bound(false)},
      {"len", "string:c* kind", [](const Arguments& a) { return a.integer(a[0].type.length); }},
      {"present", "a:*", present},
      {"shape", "source: kind", [](const Arguments& a) { return by_dimension(a, a[0].extents); }},
      {"size", "array:#* dim:i!? kind", size},
      {"sizeof", "x:",
       [](const Arguments& a) {
         return scalar_value({Category::integer, 8}, a[0].type.bytes() * size_of(a[0].extents));
       }},
      {"storage_size", "a:* kind",
       [](const Arguments& a) { return a.integer(a[0].type.bytes() * ir::integer(8)); }},
      {"ubound", "array:#* dim:i!? kind", bound(true)},
  };
}

Intrinsics allocation_subroutines() {
  return {{"move_alloc", "from:> to:>", move_allocation}};
}

}  // namespace sf95c::sf95
