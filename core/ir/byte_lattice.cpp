#include "core/ir/byte_lattice.h"

#include <algorithm>
#include <limits>

#include "core/ir/affine.h"

namespace sf95c::ir {
namespace {

Range within(const Dimension& bounds, const Range& subscript) {
  const Expr upper = bounds.upper ? bounds.upper : wide(std::numeric_limits<std::int32_t>::max());
  if (!subscript) return {bounds.lower, upper, wide(1)};
  if (subscript.step.integer() != 1 || !bounds.upper) return subscript;

  // An IF may keep x(i+1) within the bounds.
  const bool is_below = constant_difference(subscript.low, bounds.lower).value_or(0) < 0;
  const bool is_above = constant_difference(subscript.high, upper).value_or(0) > 0;
  return {is_below ? bounds.lower : subscript.low, is_above ? upper : subscript.high, subscript.step};
}

/// How many bytes of each period it may touch, from its start.
Expr width_in(const ByteLattice& bytes, const Expr& period) {
  Expr width = bytes.size;
  for (const auto& [length, step] : bytes.runs) {
    if (step == period) continue;
    const Expr rest = combine(Op::remainder, step, combine(Op::max, period, wide(1)));
    width = width + select(compare(Op::equal, rest, wide(0)), wide(0), length);
  }
  return tidy(width);
}

Expr interleave(const ByteLattice& a, const ByteLattice& b, const Expr& step) {
  const Expr period = combine(Op::max, step, wide(1));
  const Expr gap =
      combine(Op::remainder, combine(Op::remainder, tidy(b.start - a.start), period) + period, period);
  return combine(Op::logical_and, compare(Op::less_equal, width_in(a, step), gap),
                 compare(Op::less_equal, gap + width_in(b, step), period));
}

}  // namespace

Expr ByteLattice::end() const {
  Expr end = start + size;
  for (const Run& run : runs) end = end + run.length;
  return tidy(end);
}

Range Placed::address_of(const std::vector<Range>& subscripts) const {
  Range address = base;
  for (std::size_t d = 0; d < subscripts.size(); ++d)
    address =
        address + (subscripts[d] + exactly(wide(0) - dimensions[d].lower)) * exactly(dimensions[d].stride);
  return address;
}

ByteLattice Placed::bytes_at(const std::vector<Range>& subscripts) const {
  ByteLattice bytes{base.low, wide(size)};
  if (!base.is_exact()) bytes.runs.push_back({tidy(base.high - base.low), base.step});
  for (std::size_t d = 0; d < dimensions.size(); ++d) {
    const Expr& stride = dimensions[d].stride;
    const Range range = within(dimensions[d], d < subscripts.size() ? subscripts[d] : Range{});
    const Expr first =
        range.is_exact() ? range.low : select(compare(Op::less, stride, wide(0)), range.high, range.low);
    bytes.start = bytes.start + tidy(first - dimensions[d].lower) * stride;
    const Expr pace = apply(Op::abs, {stride});
    if (!range.is_exact()) bytes.runs.push_back({tidy((range.high - range.low) * pace), range.step * pace});
  }
  bytes.start = tidy(bytes.start);
  return bytes;
}

std::optional<Placed> place_of(const Program& program, VariableId variable, const RangeOfLeaf& of_leaf) {
  const Variable& declared = program.variables[variable];
  const auto exact = [&](const Expr& part) {
    const Range range = range_of(part, of_leaf);
    return range.is_exact() ? range.low : Expr{};
  };
  Placed placed{.size = isa::size_of(declared.type)};
  std::vector<Expr> corner;
  for (const auto& [lower, upper, stride] : declared.dimensions) {
    const Dimension& known =
        placed.dimensions.emplace_back(Dimension{exact(lower), exact(upper), exact(stride)});
    if (!known.lower || !known.stride) return std::nullopt;
    corner.push_back(lower);
  }
  placed.base = declared.storage == Storage::view
                    ? range_of(declared.base, of_leaf)
                    : exactly(address_of(read(variable, declared.type, corner)));
  return placed.base ? std::optional(placed) : std::nullopt;
}

std::optional<ByteLattice> span_of_all(const std::vector<ByteLattice>& lattices) {
  Range span;
  for (const ByteLattice& each : lattices) {
    const Range own{each.start, each.end(), wide(1)};
    span = span ? hull(span, own) : own;
    if (!span) break;
  }
  return span ? std::optional(ByteLattice{span.low, tidy(span.high - span.low)}) : std::nullopt;
}

Expr or_else(const Expr& a, const Expr& b) {
  if (b.is_constant()) return b.bits() != 0 ? b : a;
  return select(a, integer(1), b);
}

Expr are_apart(const ByteLattice& a, const ByteLattice& b) {
  Expr apart = or_else(compare(Op::less_equal, a.end(), b.start), compare(Op::less_equal, b.end(), a.start));
  std::vector<Expr> tried = {a.size, b.size};
  for (const ByteLattice* each : {&a, &b}) {
    for (const ByteLattice::Run& run : each->runs) {
      if (std::ranges::count(tried, run.step) > 0) continue;
      tried.push_back(run.step);
      apart = or_else(apart, interleave(a, b, run.step));
    }
  }
  return apart;
}

}  // namespace sf95c::ir
