#include "stream_xform/rewrite/ragged_fusion.h"

#include <algorithm>
#include <array>

#include "core/ir/affine.h"
#include "dc_matrix/effects.h"
#include "dc_matrix/ties.h"

namespace sf95c::xform {
namespace {

using ir::Block;
using ir::Expr;
using ir::Stmt;

void replace(RaggedNest& nest, const Expr& scalar, const Expr& other) {
  const auto swap = [&](const Expr& node) { return node == scalar ? other : node; };
  for (Block& part : nest.row_parts) ir::rewrite(part, swap);
  for (RaggedLoop& each : nest.loops) {
    Block loop = {each.stmt};
    ir::rewrite(loop, swap);
    each = {loop.front(), each.contiguous_first ? ir::rewrite(each.contiguous_first, swap) : Expr{}};
  }
  nest.length = ir::rewrite(nest.length, swap);
}

/// Whether `b` uses no scalar that `a` changes.
bool spares_scalars(const ir::Program& program, ir::Statements a, ir::Statements b) {
  const ir::Changes changes(program, a);
  bool is_free = true;
  ir::for_each_use(program, b, [&](const Expr& node) {
    is_free = is_free &&
              (node.variable() == ir::no_variable || node.is_element() || !changes.changes(node.variable()));
  });
  return is_free;
}

/// The body has the loop's counter.
bool can_join(const ir::Program& program, const Stmt& loop, const Block& body, dc::Solver& solver) {
  const Block& own = ir::body_of(loop);
  Stmt both = loop;
  std::get<ir::Do>(both.what).body = joined(std::array{own, body});
  const auto runs_back = [&](const dc::Tie& tie) { return tie.from >= own.size() && tie.to < own.size(); };
  return spares_scalars(program, own, body) && spares_scalars(program, body, own) &&
         !dc::Ties(program, both, 1, solver).any({0, 1}, runs_back);
}

bool fuse_with_next(RaggedNest& nest, std::size_t number, const std::function<bool(ir::VariableId)>& is_live,
                    const ir::Program& program, dc::Solver& solver) {
  const RaggedLoop& first = nest.loops[number];
  const RaggedLoop& second = nest.loops[number + 1];
  if (!first.contiguous_first || !second.contiguous_first ||
      ir::constant_difference(first.contiguous_first, second.contiguous_first) != 0)
    return false;
  for (const RaggedLoop* each : {&first, &second}) {
    const ir::VariableId counter = each->loop().counter.variable();
    const auto reads_it = [&](const Block& part) {
      return ir::exposed_scalars(program, part).contains(counter);
    };
    if (is_live(counter) || std::ranges::any_of(nest.parts(), reads_it)) return false;
  }
  Block rising;
  Block sinking;
  for (const Stmt& stmt : nest.row_parts[number + 1]) {
    const bool can_rise =
        dc::commute(program, {&stmt, 1}, {&first.stmt, 1}) && dc::commute(program, {&stmt, 1}, sinking);
    if (!can_rise && !dc::commute(program, {&stmt, 1}, {&second.stmt, 1})) return false;
    (can_rise ? rising : sinking).push_back(stmt);
  }
  Block body = second.loop().body;
  ir::substitute(body, second.loop().counter, first.loop().counter);
  if (!can_join(program, first.stmt, body, solver)) return false;

  Block& fused = std::get<ir::Do>(nest.loops[number].stmt.what).body;
  fused.insert(fused.end(), body.begin(), body.end());
  nest.row_parts[number] = joined(std::array{nest.row_parts[number], rising});
  nest.row_parts[number + 2] = joined(std::array{sinking, nest.row_parts[number + 2]});
  nest.row_parts.erase(nest.row_parts.begin() + static_cast<std::ptrdiff_t>(number) + 1);
  nest.loops.erase(nest.loops.begin() + static_cast<std::ptrdiff_t>(number) + 1);
  return true;
}

}  // namespace

std::optional<RaggedNest> join_nests(const RaggedNest& first, const RaggedNest& second,
                                     const std::function<bool(ir::VariableId)>& is_live, ir::Program& program,
                                     dc::Solver& solver) {
  const Block ours = joined(first.parts());
  if (ir::constant_difference(first.first_row, second.first_row) != 0 ||
      ir::constant_difference(first.last_row, second.last_row) != 0)
    return std::nullopt;
  const Stmt second_loop = second.around(joined(second.parts()));
  const Stmt first_loop = first.around(ours);
  const std::set<ir::VariableId> assigned = ir::assigned_scalars({&first_loop, 1});
  const std::set<ir::VariableId> exposed = ir::exposed_scalars(program, {&first_loop, 1});
  const std::set<ir::VariableId> inherited = ir::exposed_scalars(program, {&second_loop, 1});
  for (const ir::VariableId id : inherited) {
    if (assigned.contains(id)) return std::nullopt;
  }

  // The scalars that both have are private to each.
  RaggedNest next = second;
  for (const ir::VariableId id : ir::assigned_scalars(ir::body_of(second_loop))) {
    if (!assigned.contains(id) && !exposed.contains(id)) continue;
    if (is_live(id) || inherited.contains(id) || program.variables[id].has_aliases) return std::nullopt;
    const ir::Variable own = {.name = program.variables[id].name,
                              .type = program.variables[id].type,
                              .is_temporary = program.variables[id].is_temporary};
    replace(next, program.scalar(id), program.scalar(program.add(own)));
  }
  if (!(second.row == first.row) &&
      (is_live(second.row.variable()) || assigned.contains(second.row.variable())))
    return std::nullopt;
  replace(next, second.row, first.row);
  const Block theirs = joined(next.parts());
  const ir::Changes changes(program, joined(std::array{ours, theirs}));
  if (ir::constant_difference(first.length, next.length) != 0 || !changes.is_invariant(first.length) ||
      !changes.is_invariant(first.first_row + first.last_row))
    return std::nullopt;

  RaggedNest both = first;
  both.row_parts.back() = joined(std::array{first.row_parts.back(), next.row_parts.front()});
  both.row_parts.insert(both.row_parts.end(), next.row_parts.begin() + 1, next.row_parts.end());
  both.loops.insert(both.loops.end(), next.loops.begin(), next.loops.end());
  const auto is_steady = [&](const RaggedLoop& each) {
    return !each.contiguous_first || changes.is_invariant(each.contiguous_first);
  };
  if (!std::ranges::all_of(both.loops, is_steady) ||
      array_against_distribution(both, std::array{ours, theirs}, program, solver))
    return std::nullopt;
  return both;
}

bool fuse_inner_loops(RaggedNest& nest, const std::function<bool(ir::VariableId)>& is_live,
                      const ir::Program& program, dc::Solver& solver) {
  const std::size_t before = nest.loops.size();
  for (std::size_t number = 0; number + 1 < nest.loops.size();) {
    if (!fuse_with_next(nest, number, is_live, program, solver)) ++number;
  }
  return nest.loops.size() < before;
}

}  // namespace sf95c::xform
