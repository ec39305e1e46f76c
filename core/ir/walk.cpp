#include "core/ir/walk.h"

#include <algorithm>

#include "core/ir/affine.h"

namespace sf95c::ir {

std::vector<Expr> inputs_of(const Stmt& stmt) {
  if (const auto* assign = stmt.as<Assign>()) {
    std::vector<Expr> inputs = assign->target.operands();
    inputs.push_back(assign->value);
    return inputs;
  }
  if (const auto* test = stmt.as<If>()) return {test->condition};
  if (const auto* loop = stmt.as<Do>()) return {loop->first, loop->last, loop->step};
  if (const auto* call = stmt.as<Call>()) {
    std::vector<Expr> inputs = call->arguments;
    inputs.insert(inputs.end(), call->trusted.begin(), call->trusted.end());
    return inputs;
  }
  if (const auto* call = stmt.as<CallRoutine>()) return call->arguments;
  return {};
}

Expr target_of(const Stmt& stmt) {
  if (const auto* assign = stmt.as<Assign>()) return assign->target;
  if (const auto* loop = stmt.as<Do>()) return loop->counter;
  if (const auto* call = stmt.as<Call>()) return call->result;
  if (const auto* call = stmt.as<CallRoutine>()) return call->result;
  return {};
}

std::vector<Expr> descriptor_of(const Variable& variable) {
  std::vector<Expr> parts;
  const auto add = [&](const Expr& part) {
    if (part && !part.is_constant()) parts.push_back(part);
  };
  add(variable.base);
  for (const Dimension& dimension : variable.dimensions) {
    for (const Expr* part : {&dimension.lower, &dimension.upper, &dimension.stride}) add(*part);
  }
  return parts;
}

bool only_observes(const Stmt& stmt) {
  if (const auto* call = stmt.as<CallRoutine>()) return isa::only_observes(call->routine);
  const auto* test = stmt.as<If>();
  return test != nullptr && stmt.is_added && std::ranges::all_of(test->then_body, only_observes) &&
         std::ranges::all_of(test->else_body, only_observes);
}

const Block& body_of(const Stmt& loop) {
  return loop.as<Do>() != nullptr ? loop.as<Do>()->body : std::get<Forever>(loop.what).body;
}

Expr trip_count(const Expr& first, const Expr& last, const Expr& step) {
  const bool may_cancel = !first.is_constant() && !last.is_constant();
  if (const std::optional<std::int64_t> span = may_cancel ? constant_difference(last, first) : std::nullopt)
    return trip_count(wide(0), wide(*span), step);
  return combine(Op::max, (convert(last, Type::i64) - first + step) / step, integer(0));
}

std::set<VariableId> addressed_variables(const Program& program) {
  std::set<VariableId> addressed;
  const auto search = [&](const std::vector<Expr>& expressions) {
    for (const Expr& expr : expressions) {
      for_each_node(expr, [&](const Expr& node) {
        if (node.kind() == Expr::Kind::address) addressed.insert(node.variable());
      });
    }
  };
  for (const Variable& variable : program.variables) search(descriptor_of(variable));
  for (const Procedure& procedure : program.procedures) {
    for_each_stmt(procedure.body, [&](const Stmt& stmt) { search(inputs_of(stmt)); });
  }
  return addressed;
}

Changes::Changes(const Program& program, Statements statements) : program_(&program) {
  const auto add = [&](VariableId variable) {
    if (variables_.insert(variable).second && program.variables[variable].has_aliases)
      aliased_.push_back(variable);
  };
  for_each_stmt(statements, [&](const Stmt& stmt) {
    if (const Expr target = target_of(stmt)) add(target.variable());
    calls_ = calls_ || stmt.as<Call>() != nullptr;
    if (stmt.as<CallRoutine>() == nullptr && stmt.as<Call>() == nullptr) return;
    for (const Expr& argument : inputs_of(stmt)) {
      for_each_node(argument, [&](const Expr& node) {
        if (node.kind() == Expr::Kind::address) add(node.variable());
      });
    }
  });
}

Changes Changes::with_callees(const Program& program, Statements statements) {
  Changes all(program, {});
  std::set<int> visited;
  for (std::vector<Statements> waiting = {statements}; !waiting.empty();) {
    const Statements next = waiting.back();
    waiting.pop_back();
    Changes own(program, next);
    all.variables_.merge(own.variables_);
    all.aliased_.insert(all.aliased_.end(), own.aliased_.begin(), own.aliased_.end());
    for_each_stmt(next, [&](const Stmt& stmt) {
      const auto* call = stmt.as<Call>();
      if (call == nullptr || !visited.insert(call->procedure).second) return;
      const Procedure& callee = program.procedures[call->procedure];
      all.variables_.insert(callee.parameters.begin(), callee.parameters.end());
      waiting.emplace_back(callee.body);
    });
  }
  return all;
}

bool Changes::changes(VariableId variable) const {
  const Variable& named = program_->variables[variable];
  if (calls_ && !named.is_constant && (named.storage == Storage::global || named.has_aliases)) return true;
  return variables_.contains(variable) || std::ranges::any_of(aliased_, [&](VariableId other) {
           return may_alias(*program_, variable, other);
         });
}

bool Changes::moves(VariableId variable) const {
  const Variable& named = program_->variables[variable];
  const auto varies = [&](const Expr& part) { return part && !part.is_constant() && !is_invariant(part); };
  return varies(named.base) || std::ranges::any_of(named.dimensions, [&](const Dimension& each) {
           return varies(each.lower) || varies(each.upper) || varies(each.stride);
         });
}

bool Changes::is_invariant(const Expr& expr) const {
  if (expr.is_read() && changes(expr.variable())) return false;
  if (expr.variable() != no_variable && moves(expr.variable())) return false;
  return std::ranges::all_of(expr.operands(), [&](const Expr& operand) { return is_invariant(operand); });
}

}  // namespace sf95c::ir
