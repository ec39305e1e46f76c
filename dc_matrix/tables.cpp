#include "dc_matrix/tables.h"

#include <algorithm>
#include <cstring>

#include "core/ir/affine.h"
#include "core/ir/conditions.h"

namespace sf95c::dc {

using ir::Expr;

Expr from_constant_table(const Expr& node, const ir::Program& program) {
  if (!node.is_element() || !program.variables[node.variable()].is_constant ||
      ir::is_safe(node, program).integer() != 1)
    return node;
  const ir::Variable& table = program.variables[node.variable()];
  Expr offset = ir::wide(0);
  for (std::size_t d = 0; d < table.dimensions.size(); ++d)
    offset = offset + (node.operands()[d] - table.dimensions[d].lower) * table.dimensions[d].stride;
  if (!offset.is_constant()) return node;
  const std::string bytes = table.initial.substr(std::min<std::size_t>(offset.bits(), table.initial.size()),
                                                 isa::size_of(node.type()));
  isa::Bits bits = 0;
  std::memcpy(&bits, bytes.data(), bytes.size());
  return ir::constant(node.type(), isa::normalise(node.type(), bits));
}

Expr over_constant_tables(const Expr& value, int side, const ir::Program& program) {
  Expr result = value;
  for (const auto& [atom, coefficient] : ir::affine_form(value).terms) {
    if (!atom.is_element() || !program.variables[atom.variable()].is_constant || atom.operands().size() > 1)
      continue;
    const ir::Dimension& bounds = program.variables[atom.variable()].dimensions[0];
    Expr furthest;
    for (std::int64_t at = bounds.lower.integer().value(); at <= bounds.upper.integer(); ++at) {
      const Expr each = from_constant_table(atom.with_operands({ir::integer(at)}), program);
      furthest =
          furthest ? ir::combine(coefficient * side > 0 ? ir::Op::max : ir::Op::min, furthest, each) : each;
    }
    if (furthest) result = result + (furthest - atom) * ir::integer(coefficient);
  }
  return ir::tidy(result);
}

}  // namespace sf95c::dc
