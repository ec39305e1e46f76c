#include "strip_mining/limits.h"

#include <fmt/format.h>

#include <algorithm>

#include "backend/plan/footprint.h"
#include "backend/plan/srf_allocation.h"
#include "backend/plan/thresholds.h"
#include "strip_mining/shapes.h"

namespace sf95c::strips {
namespace {

using plan::SizeLimit;

bool would_grow(plan::StripLoop loop, std::int64_t room, const Wishes& wishes, plan::Model& model) {
  const std::int64_t points = plan::strip_points(loop);
  return fit_sizes(loop, plan::thresholds::ample_room * room, wishes, model) &&
         plan::strip_points(loop) > points;
}

bool lacks_second_copies(plan::StripLoop loop, std::int64_t room, const Machine& machine) {
  if (!plan::has_single_buffers(loop)) return false;
  Shapes shapes(loop, room, machine);
  shapes.set({2, 1});
  return !shapes.fits();
}

void warn_of_short_strips(const plan::StripLoop& loop, std::int64_t points, ir::Diagnostics& diagnostics) {
  diagnostics.add({ir::Severity::warning,
                   loop.source->location,
                   fmt::format("strips of {} do not fit in the {}, so this loop takes {}", points,
                               plan::store_of(loop.limited_by), plan::strip_points(loop)),
                   {loop.limited_by == SizeLimit::scratchpad
                        ? "a larger clusters.scratchpad_words would allow longer strips"
                        : fmt::format("it has {} streams; a larger srf.size would allow longer strips",
                                      loop.buffers.size())}});
}

}  // namespace

void explain_sizes(plan::Region& region, const Wishes& wishes, plan::Model& model,
                   ir::Diagnostics& diagnostics) {
  for (plan::StripLoop& loop : region.loops) {
    if (loop.axes.empty() || loop.time_tile) continue;
    const std::int64_t room = plan::room_for(loop, region, model.machine);
    if (wishes.overlaps && lacks_second_copies(loop, room, model.machine))
      loop.give_up({"it has lost its double buffers", "srf.size"});
    if (loop.descriptors.empty() && !loop.buffers.empty())
      loop.give_up({"the host describes its streams again at each use", "srf.descriptors"});
    if (loop.is_spare) continue;
    if (wishes.points && loop.is_cut_short()) warn_of_short_strips(loop, *wishes.points, diagnostics);
    const bool is_chosen = !wishes.points && !wishes.takes_longest && !plan::is_sized_by_host(loop);
    if (is_chosen && loop.limited_by == SizeLimit::srf_capacity && !would_grow(loop, room, wishes, model))
      loop.limited_by = SizeLimit::model;
  }
}

}  // namespace sf95c::strips
