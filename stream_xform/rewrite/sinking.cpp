#include "stream_xform/rewrite/sinking.h"

#include <algorithm>

#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "dc_matrix/ties.h"

namespace sf95c::xform {

using ir::Block;
using ir::Stmt;
using ir::VariableId;

void Sinker::sink_test(const Stmt& around, Block& body) {
  const auto* test = body.size() == 1 ? body.front().as<ir::If>() : nullptr;
  if (test == nullptr || !test->else_body.empty() || test->then_body.empty()) return;
  const VariableId counter = around.as<ir::Do>()->counter.variable();
  bool tests_a_factor = false;
  ir::for_each_node(test->condition, [&](const ir::Expr& node) {
    tests_a_factor = tests_a_factor || (node.is_element() && ir::depends_on(program_, node, counter));
  });
  if (!tests_a_factor) return;
  Block guarded = test->then_body;
  sink_scalars(around, guarded);
  if (guarded.size() > 1 || guarded.front().as<ir::Do>() == nullptr || !dc::is_innermost(guarded.front()))
    return;
  auto& loop = std::get<ir::Do>(guarded.front().what);
  const auto accumulates = [&](const dc::Reference& each) {
    return !each.is_write || !ir::depends_on(program_, each.element, counter);
  };
  if (!ir::Changes(program_, guarded).is_invariant(test->condition) ||
      is_safe(loop.first + loop.last, program_).integer() != 1 || !loop.step.is_constant() ||
      liveness_.is_live_after(around, loop.counter.variable()) ||
      ir::exposed_scalars(program_, body).contains(loop.counter.variable()) ||
      !std::ranges::all_of(dc::region_of(program_, guarded).references, accumulates))
    return;
  loop.body = {{ir::If{test->condition, loop.body}, body.front().location}};
  body = std::move(guarded);
}

void Sinker::sink_scalars(const Stmt& around, Block& body) {
  for (std::size_t at = body.size() - 1; at > 0; --at) {
    if (!can_sink(around, body, at - 1)) continue;
    Block* inside = ir::blocks_of(body[at]).front();
    while (inside->size() == 1 && inside->front().as<ir::Do>() != nullptr)
      inside = ir::blocks_of(inside->front()).front();
    inside->insert(inside->begin(), body[at - 1]);
    body.erase(body.begin() + at - 1);
  }
}

/// Every iteration of the nest will run the statement again, so it must not read what it sets.
bool Sinker::can_sink(const Stmt& around, const Block& body, std::size_t at) {
  const Stmt& nest = body[at + 1];
  const auto does_more = [](const Stmt& each) {
    return each.as<ir::If>() == nullptr &&
           (each.as<ir::Assign>() == nullptr || ir::target_of(each).is_element());
  };
  if (nest.as<ir::Do>() == nullptr || ir::find_stmt({&body[at], 1}, does_more) != nullptr) return false;
  const dc::Nest loops = dc::perfect_loops(nest);
  const ir::Changes changes(program_, {&nest, 1});
  // The dependences tell whether the nest changes an element.
  const auto varies = [&](const Stmt& each) {
    bool is_changed = false;
    for (const ir::Expr& input : ir::inputs_of(each)) {
      ir::for_each_node(input, [&](const ir::Expr& node) {
        if (node.variable() == ir::no_variable) return;
        is_changed = is_changed || changes.moves(node.variable()) ||
                     (!node.is_element() && changes.changes(node.variable()));
      });
    }
    return is_changed;
  };
  const auto can_move = [&](VariableId scalar) {
    const auto is_bound = [&](const Stmt* loop) {
      return std::ranges::any_of(
          ir::inputs_of(*loop), [&](const ir::Expr& each) { return ir::depends_on(program_, each, scalar); });
    };
    return !changes.changes(scalar) && std::ranges::none_of(loops, is_bound) &&
           !liveness_.is_live_after(around, scalar) &&
           !ir::exposed_scalars(program_, body).contains(scalar) &&
           !ir::exposed_scalars(program_, std::span(body).subspan(at + 2)).contains(scalar) &&
           !ir::exposed_scalars(program_, std::span(body).subspan(at, 2)).contains(scalar);
  };
  return dc::is_innermost(*loops.back()) && ir::find_stmt({&body[at], 1}, varies) == nullptr &&
         std::ranges::all_of(ir::assigned_scalars({&body[at], 1}), can_move) &&
         !overwrites_its_input(around, body, at);
}

bool Sinker::overwrites_its_input(const Stmt& around, const Block& body, std::size_t at) {
  const ir::Do& loop = *around.as<ir::Do>();
  const Stmt pair{ir::Do{loop.counter, loop.first, loop.last, loop.step, {body[at], body[at + 1]}}};
  return dc::Ties(program_, pair, 1, solver_).any({1, 1, true}, [](const dc::Tie& tie) {
    return tie.from < tie.to;
  });
}

}  // namespace sf95c::xform
