#include "core/ir/aliasing.h"

#include <algorithm>

namespace sf95c::ir {
namespace {

struct Span {
  Expr first;
  Expr end;
};

std::optional<Span> span_of(const Program& program, VariableId id) {
  const Variable& variable = program.variables[id];
  std::vector<Expr> corner;
  for (const Dimension& each : variable.dimensions) corner.push_back(each.lower);
  const Expr start =
      variable.storage == Storage::view ? variable.base : address_of(read(id, variable.type, corner));
  Span span{start, start + integer(isa::size_of(variable.type))};
  for (const auto& [lower, upper, stride] : variable.dimensions) {
    if (!upper) return std::nullopt;
    const Expr reach = combine(Op::max, upper - lower, integer(0)) * stride;
    if (!(stride.integer() >= 0)) span.first = span.first + combine(Op::min, reach, integer(0));
    span.end = span.end + (stride.integer() >= 0 ? reach : combine(Op::max, reach, integer(0)));
  }
  return span;
}

}  // namespace

bool may_alias(const Program& program, VariableId a, VariableId b) {
  const Variable& one = program.variables[a];
  const Variable& other = program.variables[b];
  if (a == b || !one.has_aliases || !other.has_aliases) return a == b;
  if (one.home && other.home) {
    return one.home->block == other.home->block &&
           one.home->offset < other.home->offset + other.home->bytes &&
           other.home->offset < one.home->offset + one.home->bytes;
  }
  const bool is_punned =
      (one.may_be_misaligned || other.may_be_misaligned) && !(one.has_parts && other.has_parts);
  return (one.storage == Storage::view || other.storage == Storage::view) &&
         (one.type == other.type || one.is_mixed() || other.is_mixed() || is_punned);
}

Expr are_apart(const Program& program, VariableId a, VariableId b) {
  if (!may_alias(program, a, b)) return integer(1);
  const std::optional<Span> one = span_of(program, a);
  const std::optional<Span> other = span_of(program, b);
  if (a == b || !one || !other || (program.variables[a].home && program.variables[b].home)) return integer(0);
  return combine(Op::logical_or, combine(Op::less_equal, one->end, other->first),
                 combine(Op::less_equal, other->end, one->first));
}

VariableId find_view(const Program& program, const Variable& view) {
  const auto found = std::ranges::find_if(program.variables, [&](const Variable& each) {
    return each.storage == Storage::view && each.base == view.base && each.type == view.type &&
           each.dimensions == view.dimensions;
  });
  return found == program.variables.end() ? no_variable
                                          : static_cast<VariableId>(found - program.variables.begin());
}

void overlay(std::string& initial, std::size_t offset, const std::string& more) {
  if (!more.empty()) initial.resize(std::max(initial.size(), offset + more.size()));
  for (std::size_t i = 0; i < more.size(); ++i) {
    if (more[i] != 0) initial[offset + i] = more[i];
  }
}

}  // namespace sf95c::ir
