#include "sf95/interprocedural/fixed_operands.h"

#include <algorithm>

#include "core/ir/builder.h"
#include "core/ir/edit.h"

namespace sf95c::sf95 {
namespace {

/// None, unless the statement is the nest of an array statement.
std::vector<ir::Expr> fixed_operands_of(const ir::Stmt& nest, const std::set<ir::VariableId>& names,
                                        const ir::Program& program) {
  const auto* loop = nest.as<ir::Do>();
  if (loop == nullptr || !program.variables[loop->counter.variable()].is_temporary) return {};
  std::set<ir::VariableId> written;
  bool only_assigns = true;
  ir::for_each_stmt({&nest, 1}, [&](const ir::Stmt& stmt) {
    if (const auto* inner = stmt.as<ir::Do>()) written.insert(inner->counter.variable());
    if (const ir::Expr target = ir::target_of(stmt)) written.insert(target.variable());
    only_assigns = only_assigns && (stmt.as<ir::CallRoutine>() == nullptr || ir::is_check(stmt));
  });
  const auto is_a_name = [&](ir::VariableId id) { return names.contains(id); };
  if (!only_assigns || std::ranges::none_of(written, is_a_name)) return {};

  std::vector<ir::Expr> operands;
  ir::for_each_use(program, loop->body, [&](const ir::Expr& node) {
    if (!node.is_read() || !is_a_name(node.variable()) || std::ranges::count(operands, node) > 0) return;
    bool moves = false;
    ir::for_each_node(node,
                      [&](const ir::Expr& part) { moves = moves || written.contains(part.variable()); });
    if (!moves) operands.push_back(node);
  });
  return operands;
}

}  // namespace

bool has_fixed_operand(const ir::Block& block, const std::set<ir::VariableId>& names,
                       const ir::Program& program) {
  return ir::find_stmt(block, [&](const ir::Stmt& each) {
           return !fixed_operands_of(each, names, program).empty();
         }) != nullptr;
}

void read_fixed_operands_first(ir::Block& block, const std::set<ir::VariableId>& names,
                               ir::Program& program) {
  ir::Block result;
  for (ir::Stmt& stmt : block) {
    const std::vector<ir::Expr> operands = fixed_operands_of(stmt, names, program);

    // An element comes after the scalars in its subscripts, so it is replaced before they are.
    for (auto operand = operands.rbegin(); operand != operands.rend(); ++operand) {
      ir::Builder code(program, result, stmt.location);
      const ir::Expr copy = code.temporary("operand", operand->type());
      code.assign(copy, *operand);
      ir::rewrite(std::get<ir::Do>(stmt.what).body,
                  [&](const ir::Expr& node) { return node == *operand ? copy : node; });
    }
    if (operands.empty()) {
      for (ir::Block* inner : ir::blocks_of(stmt)) read_fixed_operands_first(*inner, names, program);
    }
    result.push_back(std::move(stmt));
  }
  block = std::move(result);
}

}  // namespace sf95c::sf95
