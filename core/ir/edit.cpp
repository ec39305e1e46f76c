#include "core/ir/edit.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace sf95c::ir {
namespace {

std::vector<Expr*> expressions_of(Stmt& stmt) {
  std::vector<Expr*> all;
  const auto of_call = [&](auto& call) {
    for (Expr& argument : call.arguments) all.push_back(&argument);
    if (call.result) all.push_back(&call.result);
  };
  if (auto* assign = std::get_if<Assign>(&stmt.what)) all = {&assign->target, &assign->value};
  if (auto* test = std::get_if<If>(&stmt.what)) all = {&test->condition};
  if (auto* loop = std::get_if<Do>(&stmt.what))
    all = {&loop->counter, &loop->first, &loop->last, &loop->step};
  if (auto* call = std::get_if<Call>(&stmt.what)) {
    of_call(*call);
    for (Expr& address : call->trusted) all.push_back(&address);
  }
  if (auto* call = std::get_if<CallRoutine>(&stmt.what)) of_call(*call);
  return all;
}

void visit_with_descriptors(const Program& program, const Expr& expr,
                            const std::function<void(const Expr&)>& visit) {
  for_each_node(expr, [&](const Expr& node) {
    visit(node);
    if (node.variable() == no_variable) return;
    for (const Expr& part : descriptor_of(program.variables[node.variable()]))
      visit_with_descriptors(program, part, visit);
  });
}

void renumber_labels(Block& block, const std::map<LabelId, LabelId>& numbers) {
  for (Stmt& stmt : block) {
    if (auto* label = std::get_if<Label>(&stmt.what)) label->id = numbers.at(label->id);
    if (auto* jump = std::get_if<Jump>(&stmt.what); jump != nullptr && numbers.contains(jump->target)) {
      jump->target = numbers.at(jump->target);
    }
    for (Block* inner : blocks_of(stmt)) renumber_labels(*inner, numbers);
  }
}

using Scalars = std::set<VariableId>;

int jumps_to(LabelId label, Statements statements) {
  int count = 0;
  for_each_stmt(statements, [&](const Stmt& stmt) {
    if (stmt.as<Jump>() != nullptr && stmt.as<Jump>()->target == label) ++count;
  });
  return count;
}

/// By label: what is assigned at each of the jumps to it so far.
using Arrivals = std::map<LabelId, std::vector<Scalars>>;

Scalars common_to(Scalars scalars, const Scalars& others) {
  std::erase_if(scalars, [&](VariableId each) { return !others.contains(each); });
  return scalars;
}

/// For a block among `all`; gives those that are sure to have been assigned afterwards. Unless a jump enters
/// the block, every way to one of its labels leads through the statements before its first jump.
Scalars find_exposed(const Program& program, Statements all, Statements statements, const Scalars& before,
                     Arrivals& arrivals, Scalars& exposed) {
  Scalars assigned = before;
  std::optional<Scalars> at_labels;
  const auto is_entered = [&](const Stmt& stmt) {
    const auto* label = stmt.as<Label>();
    return label != nullptr && jumps_to(label->id, all) > jumps_to(label->id, statements);
  };
  if (statements.data() == all.data() || find_stmt(statements, is_entered) != nullptr) at_labels.emplace();
  const auto note = [&](const Expr& expr) {
    visit_with_descriptors(program, expr, [&](const Expr& node) {
      const bool is_scalar = node.variable() != no_variable && node.operands().empty();
      if (is_scalar && !assigned.contains(node.variable())) exposed.insert(node.variable());
    });
  };
  bool falls_through = true;
  for (const Stmt& stmt : statements) {
    const bool is_label = stmt.as<Label>() != nullptr;
    if (!at_labels && (is_label || !is_closed({&stmt, 1}))) at_labels = assigned;
    if (const auto* jump = stmt.as<Jump>()) arrivals[jump->target].push_back(assigned);
    if (is_label) {
      // A label that no block encloses may also be the target of a jump from outside.
      const std::vector<Scalars>& ways = arrivals[stmt.as<Label>()->id];
      const bool are_all_known =
          statements.data() != all.data() && std::ssize(ways) == jumps_to(stmt.as<Label>()->id, all);
      assigned = !are_all_known
                     ? at_labels.value()
                     : std::accumulate(ways.begin(), ways.end(),
                                       falls_through || ways.empty() ? assigned : ways.front(), common_to);
    }
    falls_through = stmt.as<Jump>() == nullptr && stmt.as<Forever>() == nullptr;
    std::ranges::for_each(inputs_of(stmt), note);
    if (const Expr target = target_of(stmt)) {
      std::ranges::for_each(descriptor_of(program.variables[target.variable()]), note);
      if (!target.is_element()) assigned.insert(target.variable());
    }
    if (is_loop(stmt)) {
      Scalars at_end = find_exposed(program, all, body_of(stmt), assigned, arrivals, exposed);
      const auto* loop = stmt.as<Do>();
      if (loop != nullptr && loop->first.is_constant() && loop->last.is_constant() &&
          loop->step.integer().value_or(0) != 0 &&
          trip_count(loop->first, loop->last, loop->step).integer() > 0)
        assigned = std::move(at_end);
    }
    if (const auto* test = stmt.as<If>()) {
      const Scalars if_true = find_exposed(program, all, test->then_body, assigned, arrivals, exposed);
      assigned = common_to(find_exposed(program, all, test->else_body, assigned, arrivals, exposed), if_true);
    }
  }
  return assigned;
}

}  // namespace

void rewrite(Block& block, const Replace& replace) {
  for (Stmt& stmt : block) {
    for (Expr* expr : expressions_of(stmt)) *expr = rewrite(*expr, replace);
    for (Block* inner : blocks_of(stmt)) rewrite(*inner, replace);
  }
}

void rewrite(Program& program, const Replace& replace) {
  for (Procedure& procedure : program.procedures) rewrite(procedure.body, replace);
  const auto rewritten = [&](const Expr& part) { return part ? rewrite(part, replace) : part; };
  for (std::size_t id = 0; id < program.variables.size(); ++id) {  // NOLINT(modernize-loop-convert): it grows
    if (program.variables[id].storage != Storage::view) continue;
    Variable view = program.variables[id];
    view.base = rewritten(view.base);
    for (Dimension& each : view.dimensions)
      each = {rewritten(each.lower), rewritten(each.upper), rewritten(each.stride)};
    program.variables[id] = std::move(view);
  }
}

void substitute(Block& block, const Expr& scalar, const Expr& value) {
  rewrite(block, [&](const Expr& node) { return node == scalar ? convert(value, node.type()) : node; });
}

Block copy_of(Statements statements, Procedure& procedure) {
  std::map<LabelId, LabelId> numbers;
  for_each_stmt(statements, [&](const Stmt& stmt) {
    if (const auto* label = stmt.as<Label>()) numbers[label->id] = procedure.label_count++;
  });
  Block copy(statements.begin(), statements.end());
  renumber_labels(copy, numbers);
  return copy;
}

bool is_closed(Statements statements) {
  std::set<LabelId> inside;
  for_each_stmt(statements, [&](const Stmt& stmt) {
    if (const auto* label = stmt.as<Label>()) inside.insert(label->id);
  });
  return find_stmt(statements, [&](const Stmt& stmt) {
           const auto* jump = stmt.as<Jump>();
           return stmt.as<Return>() != nullptr || (jump != nullptr && !inside.contains(jump->target));
         }) == nullptr;
}

void for_each_use(const Program& program, Statements statements,
                  const std::function<void(const Expr& node)>& visit) {
  for_each_stmt(statements, [&](const Stmt& stmt) {
    for (const Expr& input : inputs_of(stmt)) visit_with_descriptors(program, input, visit);
    if (const Expr target = target_of(stmt)) visit_with_descriptors(program, target, visit);
  });
}

std::set<VariableId> assigned_scalars(Statements statements) {
  std::set<VariableId> scalars;
  for_each_stmt(statements, [&](const Stmt& stmt) {
    if (const Expr target = target_of(stmt); target && !target.is_element())
      scalars.insert(target.variable());
  });
  return scalars;
}

std::set<VariableId> exposed_scalars(const Program& program, Statements statements) {
  Scalars exposed;
  Arrivals arrivals;
  find_exposed(program, statements, statements, {}, arrivals, exposed);
  return exposed;
}

std::set<VariableId> exposed_in_block(const Program& program, const Block& block) {
  return exposed_scalars(program, Block{{If{integer(1), block}}});
}

bool depends_on(const Program& program, const Expr& expr, VariableId variable) {
  bool found = false;
  visit_with_descriptors(program, expr,
                         [&](const Expr& node) { found = found || node.variable() == variable; });
  return found;
}

int count_statements(Statements statements) {
  int count = 0;
  for_each_stmt(statements, [&](const Stmt&) { ++count; });
  return count;
}

}  // namespace sf95c::ir
