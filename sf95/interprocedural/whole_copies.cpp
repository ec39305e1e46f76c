#include "sf95/interprocedural/whole_copies.h"

#include <algorithm>

#include "core/ir/affine.h"
#include "core/ir/edit.h"

namespace sf95c::sf95 {
namespace {

/// The copy of the first element, if the statement is such a copy.
std::optional<ir::Assign> start_of_copy(const ir::Stmt& stmt, const std::set<ir::VariableId>& arrays,
                                        const ir::Program& program) {
  std::vector<const ir::Do*> loops;  // innermost first
  for (const ir::Do* loop = stmt.as<ir::Do>(); loop != nullptr;
       loop = loop->body.size() == 1 ? loop->body.front().as<ir::Do>() : nullptr) {
    if (!program.variables[loop->counter.variable()].is_temporary || loop->step.integer() != 1)
      return std::nullopt;
    loops.insert(loops.begin(), loop);
  }
  const auto is_whole = [&](const ir::Expr& element) {
    if (!element.is_element() || !arrays.contains(element.variable())) return false;
    const ir::Variable& array = program.variables[element.variable()];
    const auto bounds = std::span(array.dimensions).subspan(array.first_subscript());
    const auto is_covered = [](const ir::Dimension& each, const ir::Do* loop) {
      return each.upper && ir::constant_difference(each.upper - each.lower, loop->last - loop->first) == 0;
    };
    return std::ranges::equal(bounds, loops, is_covered) && bounds.front().stride.is_constant();
  };
  const auto copies = [&](const ir::Stmt& each) {
    const auto* assign = each.as<ir::Assign>();
    return assign != nullptr && is_whole(assign->target) && is_whole(assign->value) &&
           assign->target.variable() != assign->value.variable();
  };
  if (loops.empty() || loops.front()->body.empty() || !std::ranges::all_of(loops.front()->body, copies))
    return std::nullopt;
  ir::Block first = {loops.front()->body.front()};
  for (const ir::Do* loop : loops) ir::substitute(first, loop->counter, loop->first);
  return *first.front().as<ir::Assign>();
}

void run_backward(ir::Stmt& stmt) {
  auto* loop = std::get_if<ir::Do>(&stmt.what);
  if (loop == nullptr) return;
  std::swap(loop->first, loop->last);
  loop->step = ir::integer(-1);
  std::ranges::reverse(loop->body);
  run_backward(loop->body.front());
}

}  // namespace

bool has_whole_copy(const ir::Block& block, const std::set<ir::VariableId>& arrays,
                    const ir::Program& program) {
  return ir::find_stmt(block, [&](const ir::Stmt& each) {
           return start_of_copy(each, arrays, program).has_value();
         }) != nullptr;
}

void direct_whole_copies(ir::Block& block, const std::set<ir::VariableId>& arrays,
                         const ir::Program& program) {
  for (ir::Stmt& stmt : block) {
    if (const std::optional<ir::Assign> start = start_of_copy(stmt, arrays, program)) {
      ir::If choice{ir::combine(ir::Op::greater, ir::address_of(start->target), ir::address_of(start->value)),
                    {stmt},
                    {stmt}};
      run_backward(choice.then_body.front());
      stmt = {std::move(choice), stmt.location, true};
    } else {
      for (ir::Block* inner : ir::blocks_of(stmt)) direct_whole_copies(*inner, arrays, program);
    }
  }
}

}  // namespace sf95c::sf95
