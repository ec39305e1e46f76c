#include "dc_matrix/clamps.h"

#include "core/ir/affine.h"

namespace sf95c::dc {

ir::Expr furthest(const ir::Expr& value, const Nest& loops, int side) {
  ir::Expr result = value;
  for (auto loop = loops.rbegin(); result && loop != loops.rend(); ++loop) {
    for (const auto& [atom, coefficient] : ir::affine_form(result).terms) {
      if (!atom.is(ir::Op::min) && !atom.is(ir::Op::max)) continue;
      const ir::Expr a = furthest(atom.operands()[0], {*loop}, coefficient > 0 ? side : -side);
      const ir::Expr b = furthest(atom.operands()[1], {*loop}, coefficient > 0 ? side : -side);
      if (!a || !b) return {};
      result = result + (ir::combine(atom.op(), a, b) - atom) * ir::integer(coefficient);
    }
    result = extreme(result, {*loop}, side);
  }
  return result;
}

std::optional<std::int64_t> widest(const ir::Expr& low, const ir::Expr& high) {
  if (!low.is(ir::Op::max) && !high.is(ir::Op::min)) return ir::constant_difference(high, low);
  std::optional<std::int64_t> least;
  for (const ir::Expr& each : (low.is(ir::Op::max) ? low : high).operands()) {
    const std::optional<std::int64_t> own = low.is(ir::Op::max) ? widest(each, high) : widest(low, each);
    if (own) least = std::min(least.value_or(*own), *own);
  }
  return least;
}

ir::Expr shifted(const ir::Expr& bound, const ir::Expr& distance) {
  if (!bound.is(ir::Op::min) && !bound.is(ir::Op::max)) return ir::tidy(bound + distance);
  return ir::combine(bound.op(), shifted(bound.operands()[0], distance),
                     shifted(bound.operands()[1], distance));
}

}  // namespace sf95c::dc
