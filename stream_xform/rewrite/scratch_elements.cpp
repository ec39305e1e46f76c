#include "stream_xform/rewrite/scratch_elements.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/ir/affine.h"
#include "core/ir/builder.h"
#include "core/ir/edit.h"
#include "core/ir/quote.h"
#include "dc_matrix/region.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Stmt;

/// Whether the statements name no other element of its array, and the same one throughout.
bool is_only_element(const Expr& element, const ir::Block& body, const ir::Program& program) {
  const ir::Changes changes(program, body);
  const auto is_steady = [&](const Expr& subscript) { return changes.is_invariant(subscript); };
  bool is_alone = !program.variables[element.variable()].has_aliases && !changes.moves(element.variable()) &&
                  std::ranges::all_of(element.operands(), is_steady);
  ir::for_each_use(program, body, [&](const Expr& node) {
    if (node.variable() == element.variable())
      is_alone = is_alone && node.is_read() && ir::same_element(node, element);
  });
  return is_alone;
}

/// The statement assigns the element in every iteration, so it exists, and its old value is lost.
void replace_target(const Stmt& stmt, Stmt& loop, ir::Program& program, ir::Diagnostics& remarks) {
  ir::Block& body = std::get<ir::Do>(loop.what).body;
  const Expr element = stmt.as<ir::Assign>() != nullptr ? ir::target_of(stmt) : Expr{};
  if (!element || !element.is_element()) return;
  const auto assigns_it = [&](const Stmt& each) {
    return ir::target_of(each) && ir::target_of(each).variable() == element.variable();
  };
  const auto repeats_it = [&](const Stmt& each) {
    return ir::is_loop(each) && ir::find_stmt(ir::body_of(each), assigns_it) != nullptr;
  };
  if (std::ranges::none_of(body, repeats_it) || !is_only_element(element, body, program)) return;

  ir::Block replaced = body;
  ir::Builder code(program, replaced, stmt.location);
  const Expr scalar = code.temporary(program.variables[element.variable()].name, element.type());
  ir::rewrite(replaced,
              [&](const Expr& node) { return node.variable() == element.variable() ? scalar : node; });
  // An accumulator is better left in its array, where a register tile can have it.
  const auto takes_it_over = [&](const Stmt& each) {
    return ir::is_loop(each) && ir::exposed_scalars(program, {&each, 1}).contains(scalar.variable());
  };
  if (ir::exposed_scalars(program, replaced).contains(scalar.variable()) ||
      std::ranges::any_of(replaced, takes_it_over))
    return;
  code.assign(element, scalar);
  remarks.add(
      {ir::Severity::remark, loop.location,
       fmt::format("{} becomes a scalar in each iteration of this loop", ir::to_source(element, program))});
  body = std::move(replaced);
}

void replace_in(ir::Block& block, ir::Program& program, ir::Diagnostics& remarks) {
  for (Stmt& stmt : block) {
    for (ir::Block* inner : ir::blocks_of(stmt)) replace_in(*inner, program, remarks);
    if (stmt.as<ir::Do>() == nullptr || dc::is_innermost(stmt)) continue;
    const ir::Block& body = ir::body_of(stmt);
    const auto is_closed = [](const Stmt& each) { return ir::is_closed({&each, 1}); };
    if (!dc::is_plain(body) || !std::ranges::all_of(body, is_closed)) continue;
    for (std::size_t at = 0; at < body.size(); ++at) replace_target(body[at], stmt, program, remarks);
  }
}

}  // namespace

void replace_scratch_elements(ir::Program& program, ir::Diagnostics& remarks) {
  for (ir::Procedure& procedure : program.procedures) replace_in(procedure.body, program, remarks);
}

}  // namespace sf95c::xform
