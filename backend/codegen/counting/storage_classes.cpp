#include "backend/codegen/counting/storage_classes.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/ir/walk.h"

namespace sf95c::codegen {

StorageClasses::StorageClasses(const ir::Program& program)
    : program_(program), parents_(program.variables.size()), pointees_(program.variables.size()) {
  std::iota(parents_.begin(), parents_.end(), 0);
  std::vector<std::vector<ir::VariableId>> members(program.blocks.size());
  for (ir::VariableId id = 0; id < std::ssize(program.variables); ++id) {
    const ir::Variable& variable = program.variables[id];
    if (variable.base) unite(id, pointed_to_by(variable.base));
    if (variable.home) members[variable.home->block].push_back(id);
  }
  for (std::vector<ir::VariableId>& block : members) {
    const auto home = [&](ir::VariableId id) { return program.variables[id].home.value(); };
    std::ranges::sort(block, {}, [&](ir::VariableId id) { return home(id).offset; });
    std::int64_t end = 0;
    for (std::size_t i = 0; i < block.size(); ++i) {
      if (i > 0 && home(block[i]).offset < end) unite(block[i - 1], block[i]);
      end = std::max(end, home(block[i]).offset + home(block[i]).bytes);
    }
  }
  for (const ir::Procedure& procedure : program.procedures)
    ir::for_each_stmt(procedure.body, [&](const ir::Stmt& stmt) { follow(stmt); });
}

std::optional<int> StorageClasses::pointed_to_by(const ir::Expr& value) {
  if (value.kind() == ir::Expr::Kind::address) return of(value.variable());
  if (value.is_read()) {
    const bool may_hold_one = value.type() == ir::Type::i64 || program_.variables[value.variable()].has_parts;
    return may_hold_one ? std::optional(pointee_of(value.variable())) : std::nullopt;
  }
  const bool is_select = value.is(ir::Op::select);
  if (!is_select && !(value.type() == ir::Type::i64 && (value.is(ir::Op::add) || value.is(ir::Op::subtract))))
    return std::nullopt;
  const std::optional<int> one = pointed_to_by(value.operands()[is_select ? 1 : 0]);
  const std::optional<int> other = pointed_to_by(value.operands().back());
  unite(one, other);
  const std::optional<int> either = one ? one : other;
  return either ? std::optional(find(*either)) : std::nullopt;
}

int StorageClasses::find(int node) {
  while (parents_[node] != node) node = parents_[node] = parents_[parents_[node]];
  return node;
}

int StorageClasses::pointee_of(int node) {
  node = find(node);
  if (const std::optional<int> known = pointees_[node]) return find(*known);
  const int fresh = static_cast<int>(parents_.size());
  parents_.push_back(fresh);
  pointees_.emplace_back();
  pointees_[node] = fresh;
  return fresh;
}

void StorageClasses::unite(std::optional<int> one, std::optional<int> other) {
  while (one && other && find(*one) != find(*other)) {
    const int root = find(*one);
    const int child = find(*other);
    parents_[child] = root;
    one = pointees_[root];
    other = pointees_[child];
    if (!one) pointees_[root] = other;
  }
}

void StorageClasses::copy_into(ir::VariableId variable, const ir::Expr& value) {
  if (const std::optional<int> target = pointed_to_by(value)) unite(pointee_of(variable), target);
}

void StorageClasses::follow(const ir::Stmt& stmt) {
  if (const auto* assign = stmt.as<ir::Assign>()) copy_into(assign->target.variable(), assign->value);
  if (const auto* call = stmt.as<ir::Call>()) {
    const ir::Procedure& callee = program_.procedures[call->procedure];
    for (std::size_t i = 0; i < std::min(call->arguments.size(), callee.parameters.size()); ++i)
      copy_into(callee.parameters[i], call->arguments[i]);
    if (call->result && callee.result != ir::no_variable)
      copy_into(call->result.variable(), program_.scalar(callee.result));
  }
  const auto* call = stmt.as<ir::CallRoutine>();
  if (call == nullptr) return;

  // After this no question about the program's own expressions joins two classes.
  for (const ir::Expr& argument : call->arguments) pointed_to_by(argument);
  if (call->routine != isa::Routine::assign_text) return;
  const std::optional<int> to = pointed_to_by(call->arguments[0]);
  const std::optional<int> from = pointed_to_by(call->arguments[2]);
  if (to && from) unite(pointee_of(*to), pointee_of(*from));  // the bytes may be a record's
}

}  // namespace sf95c::codegen
