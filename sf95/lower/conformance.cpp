#include "sf95/lower/conformance.h"

#include <fmt/format.h>

#include "core/ir/affine.h"
#include "sf95/error.h"
#include "sf95/lower/descriptor.h"
#include "sf95/lower/unit.h"

namespace sf95c::sf95 {
namespace {

using ir::Expr;
using ir::Op;

/// An optional argument that is absent is never at fault.
Expr if_present(const Value& value, const Expr& fault) {
  const Expr presence = value.has_extents ? value.has_extents : presence_of(value);
  return presence ? ir::combine(Op::logical_and, presence, fault) : fault;
}

std::string describe(const Value& value) {
  if (!value.place || value.place->symbol == nullptr) return "an expression";
  const std::string& name = value.place->symbol->name;
  return value.place->is_component ? "a component of " + name
         : value.place->is_whole   ? name
                                   : "a section of " + name;
}

void fail_if(Code& code, const Expr& fault, const std::string& message, const Exprs& numbers = {}) {
  const Value text = text_value(code, message);
  Exprs arguments = {fault, text.scalar(), text.type.length};
  arguments.insert(arguments.end(), numbers.begin(), numbers.end());
  code.call(isa::Routine::fail_if, std::move(arguments));
}

/// Absent unless the value is a part of a variable, and has a known shape.
Expr has_elements_to_test(const Value& value) {
  if (!value.place || value.place->is_whole || value.place->is_scattered) return {};
  if (value.is_array() && !value.extents.back()) return {};
  Expr all = ir::integer(1);
  for (const Expr& extent : value.extents)
    all = ir::combine(Op::logical_and, all, ir::combine(Op::greater, extent, ir::integer(0)));
  return all;
}

Exprs addresses_of_ends(const Value& part) {
  Exprs addresses = {address_of(part)};
  if (part.is_array()) addresses.push_back(address_of(element_of(part, part.extents)));
  std::erase_if(addresses, [](const Expr& each) { return each.kind() != Expr::Kind::address; });
  return addresses;
}

}  // namespace

void require_same_extent(Code& code, const Value& a, int in_a, const Value& b, int in_b) {
  const Expr& first = a.extents[in_a];
  const Expr& second = b.extents[in_b];
  if (!first || !second) return;
  if (first.is_constant() && second.is_constant() && first.integer() != second.integer()) {
    fail(b.location,
         fmt::format("this has {} elements in dimension {}, and goes with an array that has {}",
                     *second.integer(), in_b + 1, *first.integer()),
         in_a == in_b ? "the two must have the same shape" : "the two numbers must be the same");
  }
  Expr fault = ir::settle_inequalities(ir::combine(Op::not_equal, first, second));
  if (fault.integer() == 0) return;
  if (a.rank() > 1 && b.rank() > 1 && a.extents.back() && b.extents.back()) {  // two empty arrays do no harm
    const Expr either = ir::combine(Op::bit_or, size_of(a.extents), size_of(b.extents));
    fault = ir::combine(Op::logical_and, fault, ir::combine(Op::not_equal, either, ir::integer(0)));
  }
  fail_if(code, if_present(a, if_present(b, fault)),
          fmt::format("shapes disagree: {} has # elements in dimension {}, and {} has # in dimension {}\n"
                      "make the two numbers the same, or take a section of the longer array",
                      describe(a), in_a + 1, describe(b), in_b + 1),
          {first, second});
}

void require_target(Code& code, const Value& value) {
  if (!value.is_array() || descriptor_of(value) == nullptr || value.place->symbol == nullptr) return;
  fail_if(
      code, if_present(value, ir::logical_not(has_target(value))),
      describe(value) + (is_pointer(value) ? " points at nothing\nallocate it, or give it a target with =>"
                                           : " is not allocated\nallocate it before this line"));
}

Exprs ends_of(const Value& part) {
  const Expr has_elements = has_elements_to_test(part);
  Exprs ends;
  for (const Expr& address : has_elements ? addresses_of_ends(part) : Exprs{})
    ends.push_back(ir::select(has_elements, address, ir::integer(0, ir::Type::i64)));
  return ends;
}

void require_within_bounds(Code& code, const Value& part) {
  const Expr has_elements = has_elements_to_test(part);
  for (const Expr& address : has_elements ? addresses_of_ends(part) : Exprs{}) {
    const ir::Variable array = code.program.variables[address.variable()];
    for (int d = array.first_subscript(); d < std::ssize(array.dimensions); ++d) {
      const ir::Dimension& bounds = array.dimensions[d];
      const Expr& subscript = address.operands()[d];
      if (!bounds.upper) continue;
      const Expr is_outside = ir::combine(Op::logical_or, ir::combine(Op::less, subscript, bounds.lower),
                                          ir::combine(Op::greater, subscript, bounds.upper));
      const Expr fault = ir::settle_inequalities(ir::combine(Op::logical_and, has_elements, is_outside));
      if (fault.integer() == 0) continue;
      fail_if(code, fault,
              fmt::format("subscript {} of {} is out of bounds: it is #, and the bounds are #:#\n"
                          "keep the subscript within the bounds, or make the array larger",
                          d + 1 - array.first_subscript(), array.name),
              {subscript, bounds.lower, bounds.upper});
    }
  }
}

Exprs common_extents(Code& code, const std::vector<Value>& values) {
  const Value* model = nullptr;
  for (const Value& value : values) require_target(code, value);
  for (const Value& value : values) {
    if (!value.is_array()) continue;
    if (model == nullptr) model = &value;
    if (model->rank() != value.rank()) {
      fail(value.location,
           fmt::format("this has rank {}, and goes with an array of rank {}", value.rank(), model->rank()),
           "the two must have the same shape");
    }
    for (int d = 0; d < value.rank() && model != &value; ++d) require_same_extent(code, *model, d, value, d);
  }
  return model != nullptr ? model->extents : Exprs{};
}

}  // namespace sf95c::sf95
