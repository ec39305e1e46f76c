#include "stream_xform/search/rings/time_tiling.h"

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "core/ir/fallback.h"
#include "dc_matrix/obstacle.h"
#include "stream_xform/body/support.h"
#include "stream_xform/lower/kernel/kernel_writer.h"
#include "stream_xform/search/rings/ring_cover.h"

namespace sf95c::xform::stencil {
namespace {

class TimeLoopSearch {
 public:
  TimeLoopSearch(const Rivals& rivals, Analyses& analyses)
      : rivals_(rivals), context_(analyses.context), program_(context_.program), reader_(analyses.grids) {}

  ReadyCovers tiles;

  void run(ir::Statements block) {
    for (const ir::Stmt& stmt : block) {
      if (plan::last_cover_of(stmt, rivals_.best) != nullptr) continue;
      if (ir::is_loop(stmt)) {
        if (dc::is_innermost(stmt) || (!stmt.is_added && is_time_loop(stmt) && attempt(stmt))) continue;
        host_loops_.push_back(&stmt);
      }
      const auto* test = stmt.as<ir::If>();
      for (const ir::Block* inner : ir::blocks_of(stmt)) {
        if (test == nullptr || !test->is_nearly_sure || inner == &test->then_body) run(*inner);
      }
      if (ir::is_loop(stmt)) host_loops_.pop_back();
    }
  }

 private:
  /// The references of the nests directly inside.
  std::vector<dc::Reference> references_in(const ir::Stmt& loop) const {
    std::vector<dc::Reference> references = dc::region_of(program_, ir::body_of(loop)).references;
    for (dc::Reference& each : references) {
      if (!each.nest.empty() && are_stages(*each.nest.front(), program_)) each.nest.erase(each.nest.begin());
    }
    std::erase_if(references, [](const dc::Reference& each) {
      return each.nest.empty() || dc::perfect_loops(*each.nest.front()) != each.nest;
    });
    return references;
  }

  /// Each of its iterations writes the same elements again.
  bool is_time_loop(const ir::Stmt& stmt) const {
    const auto* loop = stmt.as<ir::Do>();
    const auto is_repeated = [&](const dc::Reference& each) {
      const auto moves_it = [&](const ir::Stmt* inner) {
        return ir::depends_on(program_, each.element, inner->as<ir::Do>()->counter.variable());
      };
      return each.is_write && std::ranges::all_of(each.nest, moves_it) &&
             (loop == nullptr || !moves_it(&stmt));
    };
    const auto is_counted = [](const dc::Reference& each) {
      return each.nest.front()->as<ir::Do>() != nullptr;
    };
    const std::vector<dc::Reference> references = references_in(stmt);
    return std::ranges::all_of(references, is_counted) && std::ranges::any_of(references, is_repeated);
  }

  bool attempt(const ir::Stmt& loop) {
    const ir::Directive* asked = program_.directive(ir::Directive::Kind::tile, loop);
    if (asked != nullptr && asked->numbers.size() > 1) return false;
    TileRequest request{.points = context_.wishes.points, .overlaps = context_.passes.has(Pass::overlap)};
    if (asked != nullptr) request.depth = asked->numbers[0];
    const auto* counted = loop.as<ir::Do>();
    const bool has_steps =
        counted == nullptr ||
        ir::trip_count(counted->first, counted->last, counted->step).integer().value_or(2) > 1;
    if (request.depth != 1 && has_steps) {
      Result<ReadyCover> tile = tile_of(loop, request);
      if (!tile) {
        explain(loop, asked, tile.obstacle());
        return false;
      }
      tiles.emplace(&loop, std::move(*tile));
    }
    if (asked != nullptr) context_.directives.obeyed(*asked);
    return true;
  }

  /// Its nests fill work arrays, but it is no time loop.
  bool walks_planes(const ir::Stmt& loop) const {
    return std::ranges::any_of(dc::region_of(program_, ir::body_of(loop)).references,
                               [&](const dc::Reference& each) {
                                 const auto is_walked = [&](const ir::Expr& subscript) {
                                   return ir::affine_form(subscript).coefficient_of(ir::target_of(loop)) != 0;
                                 };
                                 return each.is_write && !each.nest.empty() &&
                                        std::ranges::any_of(each.element.operands(), is_walked);
                               });
  }

  void explain(const ir::Stmt& loop, const ir::Directive* asked, const Obstacle& obstacle) {
    if (asked != nullptr) context_.directives.refused(*asked, obstacle);
    std::vector<std::string> notes = {obstacle.cause, obstacle.remedy};
    std::erase(notes, "");
    // The rewrite that runs steps ahead has spoken of those with tests, and of those that it has copied.
    if (ir::has_stretches_elsewhere(loop, program_.procedures[rivals_.best.procedure].body)) return;
    if (loop.as<ir::Do>() != nullptr && ir::is_closed(ir::body_of(loop)) && !walks_planes(loop) &&
        dc::has_stencil(loop, program_))
      context_.remarks.add(
          {ir::Severity::remark, loop.location, "this loop is not tiled in time", std::move(notes)});
  }

  Result<ReadyCover> tile_of(const ir::Stmt& loop, const TileRequest& request) {
    dc::Nest loops = host_loops_;
    loops.push_back(&loop);
    if (Refusal refusal = require_rings_allowed(loops, context_)) return *refusal;
    if (loop.as<ir::Do>() == nullptr)
      return Obstacle{"it has no trip count",
                      "a DO with a counter could be, even if it runs only the steps between two tests"};
    if (std::ssize(directives_on(program_, {&loop, 1})) > (request.depth ? 1 : 0))
      return Obstacle{"a directive asks for another mapping"};
    if (ir::count_statements({&loop, 1}) > plan::thresholds::longest_time_step)
      return Obstacle{"its steps are too long"};

    Result<TimeLoop> time_loop = reader_.read_time_loop(loop);
    if (!time_loop) return time_loop.obstacle();
    Result<Stencil> stencil =
        find_stencil(std::move(*time_loop), context_, reader_.matrix.dependences.solver());
    if (!stencil) return stencil.obstacle();
    return cover_with_rings(std::move(*stencil), host_loops_, request, rivals_, context_, reader_.matrix);
  }

  Rivals rivals_;

  Context& context_;
  const ir::Program& program_;
  GridReader& reader_;

  dc::Nest host_loops_;
};

}  // namespace

ReadyCovers find_time_tiles(const Rivals& rivals, Analyses& analyses) {
  TimeLoopSearch search(rivals, analyses);
  search.run(rivals.best.statements);
  return std::move(search.tiles);
}

}  // namespace sf95c::xform::stencil
