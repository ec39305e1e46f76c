#include "stream_xform/search/splice.h"

#include <algorithm>

namespace sf95c::xform {
namespace {

void splice(const ReadyCover& ready, plan::Region& region, int id) {
  const ir::Statements statements = ready.cover.statements;
  const auto is_inside = [&](const plan::Cover& each) {
    return ir::holds(statements, each.statements.front()) && ir::holds(statements, each.statements.back());
  };
  const auto is_cut = [&](const plan::Cover& each) {
    return !is_inside(each) &&
           (ir::holds(each.statements, statements.front()) || ir::holds(each.statements, statements.back()));
  };
  if (std::ranges::any_of(region.covers, is_cut)) return;

  const auto is_replaced = [&](const plan::StripLoop& each) { return ir::holds(statements, *each.source); };
  const auto first_loop = std::ranges::find_if(region.loops, is_replaced) - region.loops.begin();
  const auto first_cover = std::ranges::find_if(region.covers, is_inside) - region.covers.begin();
  for (plan::StripLoop& each : region.loops) each.is_spare = each.is_spare || is_replaced(each);
  for (plan::Cover& each : region.covers) each.is_spare = each.is_spare || is_inside(each);
  if (ready.cover.condition.is_constant()) {
    std::erase_if(region.loops, is_replaced);
    std::erase_if(region.covers, is_inside);
  }
  region.loops.insert(region.loops.begin() + first_loop, ready.loop)->id = id;
  region.covers.insert(region.covers.begin() + first_cover, ready.cover)->loops = {id};
}

}  // namespace

plan::Region with_ready_covers(plan::Region mapped, const ReadyCovers& covers, Context& context) {
  ir::for_each_stmt(mapped.statements, [&](const ir::Stmt& stmt) {
    const auto ready = covers.find(&stmt);
    if (ready == covers.end()) return;
    if (context.schedule_texts) (*context.schedule_texts)[context.loop_count] = ready->second.schedule_text;
    splice(ready->second, mapped, context.loop_count++);
  });
  return mapped;
}

}  // namespace sf95c::xform
