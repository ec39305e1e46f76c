#include "stream_xform/direct/direct.h"

#include <fmt/format.h>

#include <map>
#include <numeric>
#include <utility>

#include "core/ir/fallback.h"
#include "stream_xform/conditions.h"
#include "stream_xform/direct/legality.h"
#include "stream_xform/direct/obstacle.h"
#include "stream_xform/direct/strip_body.h"
#include "stream_xform/irregular/analysis.h"
#include "stream_xform/lower/coverage.h"
#include "stream_xform/organise/tables.h"
#include "stream_xform/rewrite/checks.h"

namespace sf95c::xform {
namespace {

plan::StripLoop streamize_loop(const dc::Nest& nest, dc::Dependences& dependences, TableSizes& sizes,
                               Context& context, int& next_register) {
  require_permission(nest, context.program);
  const ir::Stmt& source = *nest.back();
  if (source.as<ir::Do>() == nullptr) {
    throw Obstacle("its trip count is not known when it starts",
                   "a DO loop with a counter could be streamed");
  }
  const auto is_needed_after = [&](const ir::Expr& home) {
    return home.is_element() || context.liveness.is_live_after(source, home.variable());
  };
  LoopBody body = analyse_loop(nest, dependences, is_needed_after, sizes, context);
  plan::StripLoop loop{.id = context.loop_count++,
                       .source = &source,
                       .host_loops = {nest.begin(), nest.end() - 1},
                       .coverage = cover(body, source, context.program),
                       .approximations = body.approximations};
  add_host_work(loop, body, context);
  if (context.passes.has(Pass::scratchpad))
    use_tables(body, loop, dependences.changes_in(source), sizes, context);
  watch_indices(body, loop, context.program);
  ir::Expr& condition = loop.coverage.value().condition;
  condition = both(std::accumulate(body.conditions.begin(), body.conditions.end(), condition, both),
                   sizes.condition());
  build_strip_body(loop, body, context, next_register);
  return loop;
}

/// A spare for the region's last loop, in case its tables turn out small.
void add_spare_for_small_tables(plan::Region& region, const dc::Nest& nest, dc::Dependences& dependences,
                                Context& context, int& next_register) {
  TableSizes sizes(true);
  try {
    plan::StripLoop spare = streamize_loop(nest, dependences, sizes, context, next_register);
    spare.is_spare = true;
    plan::StripLoop& general = region.loops.back();
    general.coverage.value().condition =
        both(general.coverage.value().condition, ir::logical_not(sizes.condition()));
    general.notes.emplace_back("if its tables turn out to fit the chip, another version keeps them there");
    region.loops.push_back(std::move(spare));
  } catch (const Obstacle&) {  // the general one serves every size
  }
}

/// A single loop can take a strip size.
void obey_directives(plan::StripLoop& loop, Context& context) {
  using Kind = ir::Directive::Kind;

  for (const ir::Directive* directive : directives_on(context.program, {loop.source, 1})) {
    const bool is_size =
        directive->kind == Kind::strip || (directive->kind == Kind::tile && directive->numbers.size() == 1);
    if (!is_size) continue;
    loop.sized_by = directive;
    context.obedience.obeyed(*directive);
  }
}

/// Points at the references in the way, if the obstacle has any.
void remark_on(const ir::Stmt& loop, const Obstacle& obstacle, Context& context) {
  std::vector<ir::Location> places = obstacle.places;
  std::erase_if(places, [](const ir::Location& place) { return place.line == 0; });
  ir::Diagnostic remark{ir::Severity::remark,
                        places.empty() ? loop.location : places.front(),
                        "this loop stays on the host",
                        {obstacle.what()},
                        places};
  if (remark.location.line != loop.location.line) {
    remark.message = fmt::format("the loop at line {} stays on the host", loop.location.line);
  }
  if (!obstacle.remedy.empty()) remark.notes.push_back(obstacle.remedy);
  if (obstacle.needs_wider_words && !std::exchange(context.has_warned_of_word_size, true)) {
    remark.severity = ir::Severity::warning;
    remark.message += ", like every loop with 64-bit arithmetic";
  }
  context.remarks.add(std::move(remark));
}

}  // namespace

void streamize_directly(plan::Region& region, const dc::Matrix& matrix, dc::Dependences& dependences,
                        Context& context) {
  int next_register = 0;
  const std::set<const ir::Stmt*> fallbacks = ir::fallbacks_in(region.statements);
  for (const dc::Column& column : matrix.columns) {
    const ir::Stmt& loop = *column.nest.back();
    const plan::Cover* cover = plan::last_cover_of(loop, region);
    if (!dc::is_innermost(loop) || (cover != nullptr && cover->condition.is_constant()) ||
        fallbacks.contains(&loop) || only_checks(loop))
      continue;
    try {
      TableSizes sizes(false);
      region.loops.push_back(streamize_loop(column.nest, dependences, sizes, context, next_register));
      region.loops.back().is_spare = cover != nullptr;
      if (cover == nullptr) obey_directives(region.loops.back(), context);
      if (sizes.has_unknown() && region.loops.back().sized_by == nullptr)
        add_spare_for_small_tables(region, column.nest, dependences, context, next_register);
    } catch (const Obstacle& obstacle) {
      if (cover == nullptr) remark_on(loop, obstacle, context);
    }
  }
}

}  // namespace sf95c::xform
