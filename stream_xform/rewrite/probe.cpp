#include "stream_xform/rewrite/probe.h"

#include "stream_xform/irregular/analysis.h"

namespace sf95c::xform {

std::optional<Obstacle> Probe::obstacle_to(const ir::Stmt& loop, const IsNeededAfter& is_needed_after) {
  const dc::Region region = dc::region_of(context_.program, {&loop, 1});
  dc::Dependences dependences(context_.program, region, solver_);
  TableSizes sizes(false);
  try {
    analyse_loop({&loop}, dependences, is_needed_after, sizes, context_);
    return std::nullopt;
  } catch (const Obstacle& obstacle) {
    return obstacle;
  }
}

}  // namespace sf95c::xform
