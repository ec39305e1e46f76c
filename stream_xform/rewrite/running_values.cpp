#include "stream_xform/rewrite/running_values.h"

#include <algorithm>
#include <map>

#include "core/ir/edit.h"
#include "dc_matrix/region.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Stmt;
using ir::VariableId;
using Scalars = std::set<VariableId>;

bool assigns_one_of(const Stmt& stmt, const Scalars& scalars) {
  return stmt.as<ir::Assign>() != nullptr && scalars.contains(ir::target_of(stmt).variable());
}

/// The real scalars that only assignments of the body itself set, from each other and from what it leaves
/// alone.
Scalars self_contained(const ir::Block& body, const ir::Program& program) {
  const ir::Changes changes(program, body);
  Scalars scalars = ir::assigned_scalars(body);
  std::erase_if(scalars, [&](VariableId id) {
    const ir::Variable& variable = program.variables[id];
    return variable.has_aliases || variable.storage == ir::Storage::view || !isa::is_real(variable.type);
  });
  for (std::size_t before = 0; std::exchange(before, scalars.size()) != scalars.size();) {
    for (const Stmt& stmt : body) {
      bool is_contained = stmt.as<ir::Assign>() != nullptr;
      ir::for_each_use(program, {&stmt, 1}, [&](const Expr& node) {
        is_contained = is_contained && (node.variable() == ir::no_variable ||
                                        scalars.contains(node.variable()) || changes.is_invariant(node));
      });
      for (const VariableId id : is_contained ? Scalars{} : ir::assigned_scalars({&stmt, 1}))
        scalars.erase(id);
    }
  }
  return scalars;
}

/// Those that pass between iterations, and all that they are computed from.
Scalars running_values(const ir::Block& body, const ir::Program& program) {
  const Scalars contained = self_contained(body, program);
  Scalars running;
  const auto add_those_read_by = [&](ir::Statements statements) {
    for (const VariableId id : ir::exposed_scalars(program, statements)) {
      if (contained.contains(id)) running.insert(id);
    }
  };
  add_those_read_by(body);
  for (std::size_t before = 0; std::exchange(before, running.size()) != running.size();) {
    for (const Stmt& stmt : body) {
      if (assigns_one_of(stmt, running)) add_those_read_by({&stmt, 1});
    }
  }
  return running;
}

/// The steps of a time loop write the same elements again, and would gain nothing.
bool repeats_a_write(const Expr& counter, const ir::Block& body, const ir::Program& program) {
  const auto moves = [&](const Expr& expr) { return ir::depends_on(program, expr, counter.variable()); };
  const auto starts_elsewhere = [&](const Stmt* loop) {
    return std::ranges::any_of(ir::inputs_of(*loop), moves);
  };
  const std::vector<dc::Reference> references = dc::region_of(program, body).references;
  const auto is_own = [&](const dc::Reference& each) {
    return each.is_write && (moves(each.element) || std::ranges::any_of(each.nest, starts_elsewhere));
  };
  return std::ranges::any_of(references, &dc::Reference::is_write) &&
         std::ranges::none_of(references, is_own);
}

}  // namespace

Scalars raise_running_values(const Expr& counter, ir::Block& body, ir::Program& program) {
  if (std::ranges::none_of(body, ir::is_loop)) return {};
  const Scalars running = running_values(body, program);
  if (running.empty() || repeats_a_write(counter, body, program)) return {};
  ir::Block top;
  ir::Block rest;
  Scalars copies;
  std::map<VariableId, Expr> latest;  // the copies that hold the present values
  for (const Stmt& stmt : body) {
    if (assigns_one_of(stmt, running)) {
      latest.erase(ir::target_of(top.emplace_back(stmt)).variable());
      continue;
    }
    ir::Block own = {stmt};
    ir::rewrite(own, [&](const Expr& node) {
      if (!running.contains(node.variable())) return node;
      Expr& copy = latest[node.variable()];
      if (!copy) {
        const ir::Variable source = program.variables[node.variable()];
        copy = program.scalar(program.add({.name = source.name,
                                           .type = source.type,
                                           .is_temporary = source.is_temporary,
                                           .meaning = source.meaning}));
        copies.insert(copy.variable());
        top.push_back({ir::Assign{copy, node}, stmt.location, true});
      }
      return copy;
    });
    rest.push_back(std::move(own.front()));
  }
  if (copies.empty()) return {};
  body = std::move(top);
  std::ranges::move(rest, std::back_inserter(body));
  return copies;
}

}  // namespace sf95c::xform
