#include "stream_xform/rewrite/panels.h"

#include <algorithm>
#include <climits>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "dc_matrix/clamps.h"
#include "dc_matrix/ties.h"

namespace sf95c::xform {
namespace {

using ir::Block;
using ir::Expr;
using ir::Stmt;

/// With the body of each loop that counts as `outer` does in its place; nothing if a statement is in none.
std::optional<Block> without_loops_like(const ir::Do& outer, const Block& block) {
  Block result;
  for (const Stmt& stmt : block) {
    const auto* loop = stmt.as<ir::Do>();
    if (loop == nullptr) return std::nullopt;
    if (loop->first == outer.first && loop->last == outer.last && loop->step == outer.step) {
      Block body = loop->body;
      ir::substitute(body, loop->counter, outer.counter);
      std::ranges::move(body, std::back_inserter(result));
      continue;
    }
    std::optional<Block> body = without_loops_like(outer, loop->body);
    if (!body) return std::nullopt;
    std::get<ir::Do>(result.emplace_back(stmt).what).body = std::move(*body);
  }
  return result;
}

/// Copies the small boxes of matrices that are the same for all lines.
class Packer {
 public:
  Packer(const Stmt& lines, ScratchArrays& arrays, ir::Program& program)
      : arrays_(arrays), program_(program), changes_(program, {&lines, 1}), nest_{&lines} {}

  Block copies;
  std::vector<Expr> is_inside;  ///< Of each box.

  void pack(Block& block) {
    for (Stmt& stmt : block) {
      if (auto* loop = std::get_if<ir::Do>(&stmt.what)) {
        nest_.push_back(&stmt);
        pack(loop->body);
        nest_.pop_back();
      } else if (auto* assign = std::get_if<ir::Assign>(&stmt.what)) {
        assign->value = ir::rewrite(assign->value, [&](const Expr& node) { return packed(node); });
      }
    }
  }

 private:
  static bool is_small(const ir::Variable& array) {
    return std::ranges::all_of(array.dimensions, [](const ir::Dimension& each) {
      return each.upper && ir::constant_difference(each.upper, each.lower).value_or(INT_MAX) <
                               plan::thresholds::pivots_in_a_block;
    });
  }

  Expr packed(const Expr& node) {
    if (node.operands().size() < 2 || !node.is_element() || is_small(program_.variables[node.variable()]) ||
        ir::depends_on(program_, node, nest_.front()->as<ir::Do>()->counter.variable()))
      return node;
    Bounds box;
    Bounds room;
    for (const Expr& subscript : node.operands()) {
      const Expr low = dc::furthest(subscript, nest_, -1);
      const Expr high = dc::furthest(subscript, nest_, 1);
      const std::optional<std::int64_t> span = dc::widest(low, high);
      if (!(span >= 0) || *span >= 2 * plan::thresholds::pivots_in_a_block || !changes_.is_invariant(low) ||
          !changes_.is_invariant(high))
        return node;
      box.push_back({low, high});
      room.push_back({ir::integer(0), ir::integer(*span)});
    }
    const ir::Variable source = program_.variables[node.variable()];
    const ir::VariableId copy = arrays_.add(
        {.name = source.name, .type = node.type(), .meaning = "the pivots' block of " + source.name}, room);
    const auto in_copy = [&](std::vector<Expr> point) {
      for (std::size_t d = 0; d < point.size(); ++d) point[d] = ir::tidy(point[d] - box[d].low);
      return ir::read(copy, node.type(), std::move(point));
    };
    std::vector<Expr> tests = {ir::exists(source, program_)};
    for (std::size_t d = 0; d < box.size(); ++d) {
      tests.push_back(ir::both(ir::is_safe(box[d].low, program_), ir::is_safe(box[d].high, program_)));
      for (const Expr& end : {box[d].low, box[d].high})
        tests.push_back(ir::can_be_reached(end, source, d, program_));
    }
    is_inside.push_back(ir::all_of(tests));
    copies.push_back(arrays_.for_each_point(box, [&](const std::vector<Expr>& point) {
      return ir::Assign{in_copy(point), node.with_operands(point)};
    }));
    return in_copy(node.operands());
  }

  ScratchArrays& arrays_;
  ir::Program& program_;
  ir::Changes changes_;
  dc::Nest nest_;
};

}  // namespace

std::optional<Block> line_by_line(const Stmt& panel, const Stmt& long_loop, ScratchArrays& arrays,
                                  ir::Program& program, dc::Solver& solver) {
  const ir::Do& source = *long_loop.as<ir::Do>();
  if (!ir::Changes(program, {&panel, 1}).is_invariant(source.first + source.last)) return std::nullopt;
  const Expr counter = program.scalar(program.add(
      {.name = program.variables[source.counter.variable()].name, .type = source.counter.type()}));
  Stmt lines{ir::Do{counter, source.first, source.last, source.step}, long_loop.location, long_loop.is_added};
  auto& outer = std::get<ir::Do>(lines.what);
  std::optional<Block> body = without_loops_like(outer, {panel});
  if (!body) return std::nullopt;
  outer.body = std::move(*body);
  if (dc::Ties(program, lines, 1, solver).any({0, 1}, [](const dc::Tie&) { return true; }))
    return std::nullopt;

  Packer packer(lines, arrays, program);
  packer.pack(outer.body);
  Block result = std::move(packer.copies);
  result.push_back(std::move(lines));
  const Expr is_inside = ir::all_of(packer.is_inside);
  if (is_inside.integer() == 1) return result;
  return Block{
      {ir::If{
           .condition = is_inside, .then_body = std::move(result), .else_body = {panel}, .is_fallback = true},
       panel.location, true}};
}

}  // namespace sf95c::xform
