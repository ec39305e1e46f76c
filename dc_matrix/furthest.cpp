#include "dc_matrix/furthest.h"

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

}  // namespace sf95c::dc
