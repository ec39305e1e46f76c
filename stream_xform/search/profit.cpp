#include "stream_xform/search/profit.h"

#include <fmt/format.h>

#include <limits>

#include "backend/time_model/region_time.h"
#include "backend/time_model/time_model.h"

namespace sf95c::xform {
namespace {

/// Nothing if no trip count pays.
std::optional<std::int64_t> break_even(const plan::StripLoop& loop, const plan::Region& region,
                                       plan::Model& model) {
  const double on_host = plan::host_cycles_per_trip(*loop.source, model.machine);
  const auto pays = [&](std::int64_t trips) {
    return plan::streamed_cycles(loop, {trips}, region, model) < trips * on_host;
  };
  std::int64_t enough = 1;
  while (!pays(enough)) {
    enough *= 2;
    if (enough > std::numeric_limits<std::int32_t>::max()) return std::nullopt;
  }
  for (std::int64_t too_few = enough / 2; enough - too_few > 1;) {
    const std::int64_t middle = (too_few + enough) / 2;
    (pays(middle) ? enough : too_few) = middle;
  }
  return enough;
}

}  // namespace

void keep_short_loops_on_host(plan::Region& region, plan::Model& model, ir::Diagnostics& remarks) {
  std::vector<plan::StripLoop> kept;
  for (plan::StripLoop& loop : region.loops) {
    if (!loop.coverage || loop.sized_by != nullptr) {
      kept.push_back(std::move(loop));
      continue;
    }
    const std::optional<std::int64_t> least = break_even(loop, region, model);
    const std::optional<std::int64_t> trips = loop.coverage->trips.integer();
    if (least && trips.value_or(*least) >= *least) {
      loop.coverage->min_trips = *least;
      kept.push_back(std::move(loop));
      continue;
    }
    if (loop.is_spare) continue;
    const std::string cause =
        least   ? fmt::format("it has {} iterations, and streaming it would pay only from {}", *trips, *least)
        : trips ? fmt::format("the host runs its {} iterations faster than the clusters would", *trips)
                : "the host runs it faster than the clusters would, at any length";
    remarks.add({ir::Severity::remark,
                 loop.source->location,
                 "this loop stays on the host",
                 {cause, "--direct streams it all the same"}});
  }
  region.loops = std::move(kept);
}

}  // namespace sf95c::xform
