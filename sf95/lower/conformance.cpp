#include "sf95/lower/conformance.h"

#include <fmt/format.h>

#include "ir/affine.h"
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
