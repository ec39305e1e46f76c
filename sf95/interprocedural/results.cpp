#include "sf95/interprocedural/results.h"

#include <algorithm>
#include <map>

#include "core/ir/edit.h"

namespace sf95c::sf95 {
namespace {

using ir::Expr;
using ir::VariableId;

/// The first element of an array that its procedure has allocated.
bool is_start_of_own_array(const Expr& value, const ir::Procedure& procedure, const ir::Program& program) {
  if (value.kind() != Expr::Kind::address) return false;
  const ir::Variable& array = program.variables[value.variable()];
  const auto allocates = [](const ir::Stmt& each) {
    return each.as<ir::CallRoutine>() != nullptr &&
           each.as<ir::CallRoutine>()->routine == isa::Routine::allocate;
  };
  return array.storage == ir::Storage::view && array.is_array() && !array.has_aliases &&
         array.base.is_read() && program.variables[array.base.variable()].storage == ir::Storage::local &&
         std::ranges::count(procedure.parameters, array.base.variable()) == 0 &&
         ir::find_stmt(procedure.body, allocates) != nullptr;
}

void erase_assignments(ir::Block& block, const std::map<VariableId, Expr>& targets) {
  std::erase_if(block, [&](const ir::Stmt& each) {
    return each.as<ir::Assign>() != nullptr && targets.contains(ir::target_of(each).variable());
  });
  for (ir::Stmt& stmt : block) {
    for (ir::Block* inner : ir::blocks_of(stmt)) erase_assignments(*inner, targets);
  }
}

}  // namespace

bool returns_an_array(const ir::Stmt& stmt, const ir::Procedure& function, const ir::Program& program) {
  const auto* assign = stmt.as<ir::Assign>();
  return assign != nullptr && assign->target.variable() == function.result &&
         is_start_of_own_array(assign->value, function, program);
}

void merge_results(ir::Procedure& caller, const std::set<VariableId>& takers, ir::Program& program) {
  std::map<VariableId, Expr> starts;  // by the scalar that takes the address
  std::map<VariableId, int> assignments;
  ir::for_each_stmt(caller.body, [&](const ir::Stmt& stmt) {
    if (const Expr target = ir::target_of(stmt)) ++assignments[target.variable()];
    const auto* assign = stmt.as<ir::Assign>();
    if (assign != nullptr && takers.contains(assign->target.variable()))
      starts[assign->target.variable()] = assign->value;
  });
  ir::for_each_use(program, caller.body, [&](const Expr& node) {
    if (node.variable() == ir::no_variable || !program.variables[node.variable()].base) return;
    ir::Variable& view = program.variables[node.variable()];
    const auto start = starts.find(view.base.variable());
    if (start == starts.end()) return;
    ir::Variable& result = program.variables[start->second.variable()];
    if (assignments[start->first] == 1 && view.type == result.type &&
        view.dimensions.size() == result.dimensions.size())
      return;
    view.has_aliases = result.has_aliases = true;
  });
  std::erase_if(starts,
                [&](const auto& entry) { return program.variables[entry.second.variable()].has_aliases; });
  if (starts.empty()) return;

  erase_assignments(caller.body, starts);
  ir::rewrite(caller.body, [&](const Expr& node) {
    if (node.variable() == ir::no_variable) return node;
    if (starts.contains(node.variable()))
      return program.variables[starts.at(node.variable()).variable()].base;
    const ir::Variable& view = program.variables[node.variable()];
    if (!view.base || !starts.contains(view.base.variable())) return node;
    const Expr& start = starts.at(view.base.variable());
    std::vector<Expr> subscripts = node.operands();
    for (std::size_t d = 0; d < subscripts.size(); ++d)
      subscripts[d] = subscripts[d] + (start.operands()[d] - view.dimensions[d].lower);
    const Expr read = ir::read(start.variable(), node.is_read() ? node.type() : view.type,
                               std::move(subscripts), node.location());
    return node.is_read() ? read : ir::address_of(read);
  });
}

}  // namespace sf95c::sf95
