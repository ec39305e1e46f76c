#include "sf95/interprocedural/call_graph.h"

#include <algorithm>
#include <map>

#include "core/ir/edit.h"

namespace sf95c::sf95 {
namespace {

/// With what is `known` of the procedures so far, if anything.
Summary summarise_alone(const ir::Program& program, const ir::Procedure& procedure,
                        const std::vector<Summary>& known) {
  Summary summary;
  const auto note = [&](std::set<ir::VariableId>& variables, const ir::Expr& node) {
    const ir::VariableId id = node.variable();
    if (id != ir::no_variable && program.variables[id].storage != ir::Storage::local) variables.insert(id);
  };
  std::set<ir::VariableId> unused(procedure.parameters.begin(), procedure.parameters.end());
  std::map<ir::VariableId, int>
      lent;  // the addresses that it takes, less those that callees only read through
  ir::for_each_use(program, procedure.body, [&](const ir::Expr& node) {
    unused.erase(node.variable());
    note(summary.used, node);
    if (node.kind() == ir::Expr::Kind::address) ++lent[node.variable()];
  });
  ir::for_each_stmt(procedure.body, [&](const ir::Stmt& stmt) {
    if (const ir::Expr target = ir::target_of(stmt)) note(summary.written, target);
    const auto* call = stmt.as<ir::Call>();
    if (call != nullptr) summary.callees.insert(call->procedure);
    for (std::size_t i = 0; call != nullptr && !known.empty() && i < call->arguments.size(); ++i) {
      const ir::Expr& argument = call->arguments[i];
      if (argument.kind() == ir::Expr::Kind::address && !known[call->procedure].may_write_through(i))
        --lent[argument.variable()];
    }
    summary.computes_in_loops = summary.computes_in_loops || (ir::is_loop(stmt) && !stmt.is_added);
  });
  for (const auto& [id, count] : lent) {
    if (count > 0 && program.variables[id].storage != ir::Storage::local) summary.written.insert(id);
  }
  for (const ir::VariableId parameter : procedure.parameters) {
    const auto dummy = std::ranges::find(summary.used, program.scalar(parameter),
                                         [&](ir::VariableId id) { return program.variables[id].base; });
    const bool is_only_read = dummy != summary.used.end() && !program.variables[*dummy].is_array() &&
                              !summary.written.contains(*dummy);
    if (unused.contains(parameter)) summary.unused_parameters.insert(summary.only_read.size());
    summary.only_read.push_back(is_only_read ? *dummy : ir::no_variable);
  }
  return summary;
}

}  // namespace

std::vector<Summary> summarise(const ir::Program& program) {
  std::vector<Summary> alone;
  for (bool has_learnt = true; has_learnt;) {
    std::vector<Summary> next;
    next.reserve(program.procedures.size());
    for (const ir::Procedure& procedure : program.procedures)
      next.push_back(summarise_alone(program, procedure, alone));
    has_learnt = !std::ranges::equal(next, alone, {}, &Summary::only_read, &Summary::only_read);
    alone = std::move(next);
  }

  std::vector<Summary> summaries = alone;
  for (int number = 0; number < std::ssize(summaries); ++number) {
    Summary& summary = summaries[number];
    for (std::vector<int> waiting(summary.callees.begin(), summary.callees.end()); !waiting.empty();) {
      const Summary& callee = alone[waiting.back()];
      waiting.pop_back();
      summary.used.insert(callee.used.begin(), callee.used.end());
      summary.written.insert(callee.written.begin(), callee.written.end());
      summary.computes_in_loops = summary.computes_in_loops || callee.computes_in_loops;
      for (const int next : callee.callees) {
        if (summary.callees.insert(next).second) waiting.push_back(next);
      }
    }
    summary.is_recursive = summary.callees.contains(number);
    ir::for_each_stmt(program.procedures[number].body, [&](const ir::Stmt& stmt) {
      if (const auto* call = stmt.as<ir::Call>()) ++summaries[call->procedure].call_sites;
    });
  }
  return summaries;
}

}  // namespace sf95c::sf95
