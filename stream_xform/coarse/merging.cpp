#include "stream_xform/coarse/merging.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/ir/edit.h"
#include "dc_matrix/legality.h"

namespace sf95c::xform {
namespace {

/// One that a loop assigns, and that another reads, or assigns for the statements that follow.
std::optional<ir::VariableId> shared_scalar(ir::Statements statements, std::size_t depth,
                                            const Context& context) {
  std::map<ir::VariableId, std::set<const ir::Stmt*>> writers;
  for (const ir::Stmt& loop : statements) {
    ir::for_each_stmt(ir::body_of(*dc::perfect_loops(loop)[depth - 1]), [&](const ir::Stmt& stmt) {
      if (const ir::Expr target = ir::target_of(stmt); target && !target.is_element())
        writers[target.variable()].insert(&loop);
    });
  }
  for (const ir::Stmt& loop : statements) {
    const std::set<ir::VariableId> exposed = ir::exposed_scalars(context.program, {&loop, 1});
    for (const auto& [scalar, loops] : writers) {
      const bool is_shared = exposed.contains(scalar) ? loops != std::set{&loop}
                                                      : loops.size() > 1 && context.liveness.is_live_after(
                                                                                statements.back(), scalar);
      if (is_shared || context.program.variables[scalar].has_aliases) return scalar;
    }
  }
  return std::nullopt;
}

ir::Stmt stand_in_for(ir::Statements statements, std::size_t depth) {
  ir::Stmt merged = statements.front();
  ir::Block* body = &std::get<ir::Do>(merged.what).body;
  for (std::size_t level = 1; level < depth; ++level) body = &std::get<ir::Do>(body->front().what).body;
  for (const ir::Stmt& loop : statements.subspan(1))
    std::ranges::copy(ir::body_of(*dc::perfect_loops(loop)[depth - 1]), std::back_inserter(*body));
  return merged;
}

}  // namespace

std::size_t common_depth(const ir::Stmt& a, const ir::Stmt& b) {
  if (a.as<ir::Do>() == nullptr || b.as<ir::Do>() == nullptr) return 0;
  const dc::Nest first = dc::perfect_loops(a);
  const auto are_alike = [](const ir::Stmt* one, const ir::Stmt* other) {
    return one->as<ir::Do>()->counter == other->as<ir::Do>()->counter &&
           ir::inputs_of(*one) == ir::inputs_of(*other);
  };
  const dc::Nest second = dc::perfect_loops(b);
  return std::ranges::mismatch(first, second, are_alike).in1 - first.begin();
}

Result<IndependentLoops> merge_loops(ir::Statements statements, dc::Matrix& matrix, const Context& context) {
  IndependentLoops merged{statements};
  std::size_t depth = std::numeric_limits<std::size_t>::max();
  std::set<ir::VariableId> shared;
  for (const ir::Stmt& loop : statements) {
    Result<IndependentLoops> own = find_independent_loops(loop, matrix, context);
    if (!own) return own;
    depth = std::min({depth, own->loops.size(), common_depth(statements.front(), loop)});
    merged.tests.insert(merged.tests.end(), own->tests.begin(), own->tests.end());
    for (const dc::Reference& each : matrix.references_in(loop)) {
      const ir::VariableId array = each.element.variable();
      (own->privates.contains(array) ? merged.privates : shared).insert(array);
    }
  }
  const auto name_of = [&](ir::VariableId id) { return context.program.variables[id].name; };
  for (const ir::VariableId array : merged.privates) {
    if (shared.contains(array))
      return Obstacle{fmt::format("{} is a work array in only one of them", name_of(array))};
  }
  if (const std::optional<ir::VariableId> scalar = shared_scalar(statements, depth, context))
    return Obstacle{fmt::format("they share {}", name_of(*scalar))};
  const Result<std::vector<ir::Expr>> tests = dc::check_merge(statements, depth, matrix);
  if (!tests) return tests.obstacle();
  merged.tests.insert(merged.tests.end(), tests->begin(), tests->end());

  merged.loops = dc::perfect_loops(matrix.adopt(stand_in_for(statements, depth)));
  merged.loops.resize(depth);
  const ir::Changes& changes = matrix.dependences.changes_in(statements);
  for (const ir::Stmt* loop : merged.loops) {
    if (!std::ranges::all_of(ir::inputs_of(*loop),
                             [&](const ir::Expr& each) { return changes.is_invariant(each); }))
      return Obstacle{"one sets the other's bounds"};
  }
  return merged;
}

}  // namespace sf95c::xform
