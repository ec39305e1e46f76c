#include "stream_xform/coarse/forms.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/ir/conditions.h"
#include "dc_matrix/legality.h"
#include "stream_xform/body/support.h"
#include "stream_xform/coarse/fusion.h"
#include "stream_xform/coarse/inner_fusion.h"
#include "stream_xform/fine/inner_loops.h"
#include "stream_xform/fine/order.h"
#include "stream_xform/fine/triangles.h"

namespace sf95c::xform {
namespace {

/// The strips of such a nest take all its iterations or none.
Result<MappedNest> analyse_whole(const Band& band, const std::vector<ir::Expr>& tests, dc::Matrix& matrix,
                                 Context& context) {
  Result<MappedNest> nest = analyse_nest(band, matrix, context);
  if (!nest) return nest;
  nest->condition = ir::both(nest->condition, ir::all_of(tests));
  if (nest->condition.integer() == 0)
    return Obstacle{"it may end early, reach out of bounds, or have no iterations"};
  if (band.common_loops == 0) turn_forward(*nest);
  return nest;
}

/// Each with the condition under which it is.
std::map<ir::VariableId, ir::Expr> private_arrays(const ir::Stmt& loop, dc::Matrix& matrix) {
  std::map<ir::VariableId, ir::Expr> privates;
  for (const dc::Reference& each : matrix.references_in(loop)) {
    if (each.is_write) continue;
    const auto [privacy, condition] = matrix.privacy_of(each.element.variable(), loop);
    if (privacy == dc::Privacy::is_private) privates[each.element.variable()] = condition;
  }
  return privates;
}

Result<MappedNest> with_inner_nests(const IndependentLoops& outer, const dc::Nest& host_loops,
                                    dc::Matrix& matrix, Context& context) {
  std::vector<MappedNest> nests;
  for (const ir::Stmt& inner : ir::body_of(*outer.loops.back())) {
    Band band{outer.source,   host_loops,
              outer.loops,    MappedNest::Form::inner_nests,
              outer.privates, static_cast<int>(outer.loops.size())};
    std::ranges::copy(dc::perfect_loops(inner), std::back_inserter(band.loops));
    Result<MappedNest> nest = analyse_whole(band, outer.tests, matrix, context);
    if (!nest) return nest;
    nests.push_back(std::move(*nest));
  }
  return fuse(nests, outer.source, outer.privates, matrix, context);
}

}  // namespace

bool is_perfect_nest(const ir::Stmt& stmt) {
  return stmt.as<ir::Do>() != nullptr && dc::is_innermost(*dc::perfect_loops(stmt).back());
}

Result<MappedNest> as_perfect_nest(const ir::Stmt& outermost, const dc::Nest& host_loops, dc::Matrix& matrix,
                                   Context& context) {
  if (!is_perfect_nest(outermost)) return Obstacle{"it is not a perfect nest"};
  Band band{{&outermost, 1}, host_loops, dc::perfect_loops(outermost)};
  std::vector<ir::Expr> tests;
  if (std::optional<CountedNest> counted = count_trips(outermost, context)) {
    band.loops = dc::perfect_loops(matrix.adopt(std::move(counted->nest)));
    tests = std::move(counted->tests);
  } else if (auto rectangle =
                 context.passes.has(Pass::triangles) ? make_rectangular(outermost, context) : std::nullopt) {
    band.loops = dc::perfect_loops(matrix.adopt(std::move(*rectangle)));
    band.form = MappedNest::Form::rectangle;
  }
  return analyse_whole(band, tests, matrix, context);
}

Result<IndependentLoops> find_independent_loops(const ir::Stmt& outermost, dc::Matrix& matrix,
                                                const Context& context) {
  if (outermost.as<ir::Do>() == nullptr) return Obstacle{"its trip count is not known when it starts"};
  if (const std::optional<Obstacle> obstacle = host_directive({&outermost}, context.program))
    return *obstacle;
  const ir::Changes& changes = matrix.dependences.changes_in(outermost);
  IndependentLoops found{{&outermost, 1}};
  for (const ir::Stmt* stmt : dc::perfect_loops(outermost)) {
    const ir::Do& loop = *stmt->as<ir::Do>();
    const bool is_rectangular =
        changes.is_invariant(loop.first) && changes.is_invariant(loop.last) && loop.step.is_constant();
    if (stmt != &outermost && (dc::is_innermost(*stmt) || !is_rectangular)) break;
    const Result<std::vector<ir::Expr>> tests = dc::check_independence(*stmt, matrix);
    if (!tests && stmt == &outermost) return tests.obstacle();
    if (!tests) break;
    std::set<ir::VariableId> privates;
    std::vector<ir::Expr> conditions = {found.are_private};
    for (const auto& [array, condition] : private_arrays(*stmt, matrix)) {
      privates.insert(array);
      conditions.push_back(condition);
    }
    if (!std::ranges::includes(privates, found.privates)) break;
    found.loops.push_back(stmt);
    found.privates = std::move(privates);
    found.are_private = ir::all_of(conditions);
    found.tests.insert(found.tests.end(), tests->begin(), tests->end());
    if (!found.are_private.is_constant()) found.tests.push_back(found.are_private);
  }
  return found;
}

std::vector<Result<MappedNest>> with_all_inside(const IndependentLoops& outer, const dc::Nest& host_loops,
                                                dc::Matrix& matrix, Context& context) {
  const ir::Stmt& outermost = *outer.loops.front();
  const auto depth = static_cast<int>(outer.loops.size());
  std::vector<Result<MappedNest>> forms;
  const auto add_stand_in = [&](ir::Stmt stand_in, MappedNest::Form form, std::vector<ir::Expr> tests = {}) {
    tests.insert(tests.begin(), outer.tests.begin(), outer.tests.end());
    dc::Nest loops = dc::perfect_loops(matrix.adopt(std::move(stand_in)));
    loops.resize(depth);
    forms.push_back(
        analyse_whole({outer.source, host_loops, loops, form, outer.privates}, tests, matrix, context));
  };
  if (context.passes.has(Pass::interchange)) {
    Result<ir::Stmt> in_step = with_inner_loops_in_step(outermost, depth, outer.source.back(), context);
    if (in_step) add_stand_in(std::move(*in_step), MappedNest::Form::inner_loops);
    if (!in_step) forms.emplace_back(in_step.obstacle());
  }
  if (auto unrolled = context.passes.has(Pass::unroll) ? with_inner_loops_unrolled(outermost, depth, context)
                                                       : std::nullopt)
    add_stand_in(std::move(*unrolled), MappedNest::Form::unrolled);

  const bool may_fuse =
      context.passes.has(Pass::fusion) && context.passes.has(Pass::contraction) && !outer.privates.empty();
  if (auto fused = may_fuse && context.passes.has(Pass::interchange) ? with_inner_loops_fused(outer, context)
                                                                     : std::nullopt)
    add_stand_in(std::move(fused->stand_in), MappedNest::Form::inner_loop, fused->tests);

  // Without private arrays, distribution has made perfect nests of such loops.
  const ir::Block& body = ir::body_of(*outer.loops.back());
  if (may_fuse && outer.source.size() == 1 && body.size() > 1 && std::ranges::all_of(body, is_perfect_nest))
    forms.push_back(with_inner_nests(outer, host_loops, matrix, context));
  return forms;
}

}  // namespace sf95c::xform
