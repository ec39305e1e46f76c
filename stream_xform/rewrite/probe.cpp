#include "stream_xform/rewrite/probe.h"

#include "stream_xform/fine/roles.h"
#include "stream_xform/search/options.h"

namespace sf95c::xform {

std::optional<Obstacle> Probe::obstacle_to(const ir::Stmt& loop, const IsNeededAfter& is_needed_after) {
  dc::Matrix matrix(context_.program, dc::region_of(context_.program, {&loop, 1}), solver_);
  const Result<MappedNest> nest =
      schedule_directly({.source = {&loop, 1}, .is_needed_after = is_needed_after}, matrix, context_);
  return nest ? std::nullopt : std::optional(nest.obstacle());
}

bool Probe::can_run_whole(const ir::Stmt& loop, dc::Matrix& matrix) {
  Chooser chooser(matrix, context_);
  return static_cast<bool>(Options(matrix, chooser, context_).whole(loop));
}

}  // namespace sf95c::xform
