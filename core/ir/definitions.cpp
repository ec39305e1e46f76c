#include "core/ir/definitions.h"

#include "core/ir/range.h"

namespace sf95c::ir {

void Definitions::pass(const Stmt& stmt) {
  std::map<VariableId, Expr> found;
  if (const auto* assign = stmt.as<Assign>();
      assign != nullptr && !assign->target.is_element() && !isa::is_real(assign->target.type()))
    found[assign->target.variable()] = resolved(assign->value);
  if (const auto* test = stmt.as<If>(); test != nullptr && find_stmt({&stmt, 1}, [](const Stmt& each) {
                                                             return each.as<Jump>() != nullptr;
                                                           }) == nullptr) {
    Definitions if_true = *this;
    Definitions if_false = *this;
    for (const Stmt& each : test->then_body) if_true.pass(each);
    for (const Stmt& each : test->else_body) if_false.pass(each);
    for (const auto& [id, value] : if_true.known_) {
      const auto other = if_false.known_.find(id);
      if (other == if_false.known_.end()) continue;
      found[id] = value == other->second ? value : select(resolved(test->condition), value, other->second);
    }
  }
  if (stmt.as<Label>() != nullptr) known_.clear();
  const Changes changes(*program_, {&stmt, 1});
  forget(changes);
  for (const auto& [id, value] : found) {
    if (changes.is_invariant(value) && !is_too_long(value)) known_[id] = value;
  }
}

void Definitions::forget(const Changes& changes) {
  std::erase_if(known_, [&](const auto& entry) {
    return changes.changes(entry.first) || !changes.is_invariant(entry.second);
  });
}

Expr Definitions::resolved(const Expr& expr) const {
  return rewrite(expr, [&](const Expr& node) {
    const auto found = node.is_read() ? known_.find(node.variable()) : known_.end();
    return found != known_.end() ? found->second : node;
  });
}

}  // namespace sf95c::ir
