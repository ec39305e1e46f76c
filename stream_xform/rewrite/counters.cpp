#include "stream_xform/rewrite/counters.h"

#include "core/ir/edit.h"
#include "dc_matrix/region.h"

namespace sf95c::xform {
namespace {

/// Inlining can make a counter an element, which any reference to its array may name.
bool has_other_name_in(ir::Statements statements, const ir::Expr& counter, const ir::Program& program) {
  if (counter.is_element()) return true;
  bool found = false;
  if (!program.variables[counter.variable()].has_aliases) return found;
  ir::for_each_use(program, statements, [&](const ir::Expr& node) {
    found = found || (node.is_read() && node.variable() != counter.variable() &&
                      ir::may_alias(program, node.variable(), counter.variable()));
  });
  return found;
}

ir::Block with_own_counters(const ir::Block& block, const ir::Block& procedure, ir::Program& program) {
  ir::Block result;
  for (const ir::Stmt& source : block) {
    ir::Stmt& stmt = result.emplace_back(source);
    for (ir::Block* inner : ir::blocks_of(stmt)) *inner = with_own_counters(*inner, procedure, program);
    auto* loop = std::get_if<ir::Do>(&stmt.what);
    if (loop == nullptr) continue;
    const bool is_narrow = isa::size_of(loop->counter.type()) < isa::size_of(ir::Type::i32);
    if (!is_narrow && !has_other_name_in(procedure, loop->counter, program)) continue;

    const ir::Expr variable = loop->counter;
    const ir::Type type = is_narrow ? ir::Type::i32 : variable.type();
    for (ir::Expr* bound : {&loop->first, &loop->last, &loop->step}) *bound = ir::convert(*bound, type);
    loop->counter = program.scalar(program.add({.name = program.variables[variable.variable()].name,
                                                .type = type,
                                                .is_temporary = true,
                                                .meaning = program.variables[variable.variable()].meaning}));
    const ir::Expr value = ir::convert(loop->counter, variable.type());
    const ir::Stmt update{ir::Assign{variable, value}, stmt.location, true};
    const bool is_seen = !dc::is_plain(loop->body) || has_other_name_in(loop->body, variable, program);
    const ir::Changes changes(program, loop->body);
    if (changes.is_invariant(variable) || !variable.is_element()) ir::substitute(loop->body, variable, value);
    if (is_seen) loop->body.insert(loop->body.begin(), update);
    result.push_back(update);
  }
  return result;
}

}  // namespace

void separate_counters(ir::Program& program) {
  for (ir::Procedure& procedure : program.procedures)
    procedure.body = with_own_counters(procedure.body, procedure.body, program);
}

}  // namespace sf95c::xform
