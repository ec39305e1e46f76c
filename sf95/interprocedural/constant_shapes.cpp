#include "sf95/interprocedural/constant_shapes.h"

#include "core/ir/walk.h"

namespace sf95c::sf95 {

void ConstantShapes::note_accesses(const ir::Stmt& stmt, const Facts& facts, const ir::Program& program) {
  const auto note = [&](const ir::Expr& node) {
    if (!node.is_element() && node.kind() != ir::Expr::Kind::address) return;
    const ir::Variable& array = program.variables[node.variable()];
    if (array.storage != ir::Storage::view) return;
    const auto [entry, is_first] = dimensions_.try_emplace(node.variable(), array.dimensions);
    for (std::size_t d = 0; d < array.dimensions.size(); ++d) {
      for (const auto part : {&ir::Dimension::lower, &ir::Dimension::upper, &ir::Dimension::stride}) {
        const ir::Expr& declared = array.dimensions[d].*part;
        if (!declared) continue;
        ir::Expr& so_far = entry->second[d].*part;
        const ir::Expr here = facts.shape(declared);
        so_far = here.is_constant() && (is_first || here == so_far) ? here : declared;
      }
    }
  };
  for (const ir::Expr& input : ir::inputs_of(stmt)) ir::for_each_node(input, note);
  if (const ir::Expr target = ir::target_of(stmt)) ir::for_each_node(target, note);
}

void ConstantShapes::settle(ir::Program& program) const {
  for (const auto& [array, dimensions] : dimensions_) program.variables[array].dimensions = dimensions;
}

}  // namespace sf95c::sf95
