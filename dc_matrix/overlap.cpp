#include "dc_matrix/overlap.h"

#include <algorithm>
#include <map>

#include "core/ir/affine.h"
#include "core/ir/aliasing.h"
#include "core/ir/byte_lattice.h"
#include "core/ir/conditions.h"

namespace sf95c::dc {

using ir::Expr;

Expr test_of_aliasing(const Expr& a, const Expr& b, const ir::Program& program) {
  const auto [one, other] = std::minmax({a.variable(), b.variable()});
  const Expr test = ir::are_apart(program, one, other);
  return test.is_constant() ? Expr{} : both(is_safe(test, program), test);
}

Expr test_of_aliasing(const Expr& a, const Expr& b, std::span<const ir::Stmt* const> loops,
                      const ir::Changes& changes, const ir::Program& program) {
  const auto [one, other] =
      std::minmax(a, b, [](const Expr& x, const Expr& y) { return x.variable() < y.variable(); });
  if (one.variable() == other.variable() || !ir::may_alias(program, one.variable(), other.variable()) ||
      (program.variables[one.variable()].home && program.variables[other.variable()].home))
    return {};
  std::map<ir::VariableId, ir::Range> counters;
  const ir::RangeOfLeaf of_leaf = [&](const Expr& leaf) {
    if (const auto counter = counters.find(leaf.variable()); counter != counters.end())
      return counter->second;
    return changes.is_invariant(leaf) ? ir::exactly(leaf) : ir::Range{};
  };
  for (const ir::Stmt* each : loops) {
    const ir::Do& loop = *each->as<ir::Do>();
    counters.emplace(loop.counter.variable(), ir::range_of_counter(loop, of_leaf));
  }
  const auto bytes_of = [&](const Expr& element) -> std::optional<ir::ByteLattice> {
    const std::optional<ir::Placed> placed = ir::place_of(program, element.variable(), of_leaf);
    if (!placed) return std::nullopt;
    std::vector<ir::Range> subscripts;
    for (const Expr& each : element.operands()) subscripts.push_back(ir::range_of(each, of_leaf));
    if (program.variables[element.variable()].is_mixed()) subscripts.front() = {};
    return placed->bytes_at(subscripts);
  };
  Expr whole = test_of_aliasing(one, other, program);
  const std::optional<ir::ByteLattice> first = bytes_of(one);
  const std::optional<ir::ByteLattice> second = bytes_of(other);
  const Expr parts = first && second ? ir::are_apart(*first, *second) : ir::integer(0);
  if (parts.integer() == 0) return whole;
  return ir::or_else(whole ? whole : ir::integer(0), both(is_safe(parts, program), parts));
}

Expr test_of_planes(const Expr& a, const Expr& b, std::span<const int> walked, const ir::Program& program) {
  if (!ir::may_alias(program, a.variable(), b.variable())) return ir::integer(1);
  if (a.variable() != b.variable()) return test_of_aliasing(a, b, program);
  Expr differ = ir::integer(0);
  for (int d = 0; d < std::ssize(a.operands()); ++d) {
    if (std::ranges::count(walked, d) == 0)
      differ =
          ir::apply(ir::Op::logical_or, {differ, is_not_zero(ir::tidy(a.operands()[d] - b.operands()[d]))});
  }
  return differ;
}

}  // namespace sf95c::dc
