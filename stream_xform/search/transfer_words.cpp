#include "stream_xform/search/transfer_words.h"

#include "core/ir/affine.h"
#include "core/ir/edit.h"
#include "dc_matrix/layout.h"

namespace sf95c::xform {

using ir::Expr;
using ir::wide;

Expr replaced(const Expr& expr, const Expr& scalar, const Expr& value) {
  return ir::rewrite(
      expr, [&](const Expr& node) { return node == scalar ? ir::convert(value, node.type()) : node; });
}

Expr in_source_terms(Expr expr, const plan::StripLoop& loop) {
  if (!loop.coverage) return expr;
  for (auto stmt = loop.coverage->bounds.rbegin(); stmt != loop.coverage->bounds.rend(); ++stmt)
    expr = replaced(expr, stmt->as<ir::Assign>()->target, stmt->as<ir::Assign>()->value);
  return expr;
}

bool moves_with(const plan::Transfer& transfer, const plan::Axis& axis, const ir::Program& program) {
  return ir::depends_on(program, transfer.base, axis.origin.variable()) ||
         ir::depends_on(program, transfer.data.length, axis.length.variable());
}

bool is_taken(const plan::Transfer& transfer, const plan::StripLoop& loop) {
  return transfer.is_needed.integer() != 1 || loop.buffers[transfer.data.buffer].in_resident;
}

bool can_be_kept(const plan::Transfer& transfer, const plan::StripLoop& loop) {
  return !transfer.may_stray() && !is_taken(transfer, loop);
}

bool is_run(const plan::Transfer& transfer) {
  return transfer.dealing == isa::Dealing::by_word &&
         (transfer.records.integer() == 1 ||
          (transfer.record_words.integer() == 1 && transfer.stride.integer() == transfer.element_bytes));
}

Expr is_one_run(const ir::Variable& array) {
  if (array.has_aliases || array.dimensions[0].stride.integer() != isa::size_of(array.type) ||
      !array.dimensions.back().upper)
    return ir::integer(0);
  return dc::is_contiguous(array);
}

Expr divided(const Expr& sum, std::int64_t divisor) {
  const ir::Affine form = ir::affine_form(sum);
  Expr quotient = wide(form.constant / divisor);
  for (const auto& [atom, coefficient] : form.terms) {
    if (coefficient % divisor != 0) return sum / wide(divisor);
    quotient = quotient + atom * wide(coefficient / divisor);
  }
  return form.constant % divisor == 0 ? ir::tidy(quotient) : sum / wide(divisor);
}

Expr words_along(const Expr& address, std::size_t begin, std::size_t end, const ir::Program& program) {
  int bytes = 1;
  const Expr sum = ir::rewrite(address, [&](const Expr& node) {
    if (node.kind() != Expr::Kind::address) return node;
    const ir::Variable& array = program.variables[node.variable()];
    bytes = isa::size_of(array.type);
    Expr offset = wide(0);
    for (std::size_t d = begin; d < std::min(end, array.dimensions.size()); ++d)
      offset = offset + (node.operands()[d] - array.dimensions[d].lower) * array.dimensions[d].stride;
    return offset;
  });
  return divided(sum, bytes);
}

Expr words_before(const Expr& address, const ir::Program& program) {
  return words_along(address, 0, std::numeric_limits<std::size_t>::max(), program);
}

}  // namespace sf95c::xform
