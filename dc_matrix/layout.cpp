#include "dc_matrix/layout.h"

#include "core/ir/affine.h"
#include "core/ir/aliasing.h"

namespace sf95c::dc {

using ir::Expr;
using ir::Op;

Expr is_contiguous(const ir::Variable& array) {
  Expr holds = ir::integer(1);
  if (array.storage != ir::Storage::view) return holds;
  Expr bytes = ir::integer(isa::size_of(array.type), ir::Type::i64);
  for (const auto& [lower, upper, stride] : array.dimensions) {
    if (!bytes) return ir::integer(0);
    if (ir::constant_difference(stride, bytes) != 0)
      holds = ir::apply(Op::logical_and, {holds, ir::combine(Op::equal, stride, bytes)});
    bytes = upper ? stride * (upper - lower + ir::integer(1)) : Expr{};
  }
  return holds;
}

bool are_interleaved(const ir::Program& program, ir::VariableId a, ir::VariableId b) {
  const auto may_lie_in = [](const ir::Variable& part, const ir::Variable& records) {
    return records.has_parts && records.has_aliases && part.has_aliases &&
           (part.has_parts || part.storage == ir::Storage::view);
  };
  const ir::Variable& one = program.variables[a];
  const ir::Variable& other = program.variables[b];
  return (may_lie_in(one, other) || may_lie_in(other, one)) && !ir::may_alias(program, a, b);
}

}  // namespace sf95c::dc
