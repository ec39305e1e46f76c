#include "stream_xform/search/profit.h"

#include <fmt/format.h>

#include <limits>
#include <set>

#include "backend/plan/register_choice.h"
#include "backend/plan/srf_allocation.h"
#include "backend/plan/thresholds.h"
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

double traced(plan::Region region, const plan::StripLoop& loop, plan::Model& model) {
  plan::place_loops(region, model.machine);
  plan::choose_registers(region, model.machine);
  if (!loop.host_loops.empty()) return plan::forecast(region, {loop.host_loops.front(), 1}, model).cycles;
  const ir::Stmt& first = region.statements.front();
  return plan::cycles_of_runs(region, model.values_at(first, region.procedure),
                              model.history.count_runs(first, region.procedure).value_or(plan::typical_steps),
                              model);
}

/// The closed form has every run write its registers and wait for its last store, which repeated runs
/// need not. So the timeline decides where it is close.
bool pays_among_others(const plan::StripLoop& loop, std::int64_t trips, const plan::Region& region,
                       plan::Model& model) {
  const double on_host = static_cast<double>(trips) * plan::host_cycles_per_trip(*loop.source, model.machine);
  if (loop.is_spare || (loop.host_loops.empty() && region.runs_once) || model.allowance < 0 ||
      plan::streamed_cycles(loop, {trips}, region, model) > plan::thresholds::short_loop_doubt * on_host)
    return false;
  plan::Region others = region;
  std::erase_if(others.loops, [&](const plan::StripLoop& each) { return each.id == loop.id; });
  return traced(region, loop, model) <
         plan::thresholds::least_gain_of_a_short_loop * traced(std::move(others), loop, model);
}

}  // namespace

void keep_short_loops_on_host(plan::Region& region, plan::Model& model, ir::Diagnostics& remarks) {
  std::set<int> on_host;
  for (plan::StripLoop& loop : region.loops) {
    if (!loop.coverage || loop.sized_by != nullptr) continue;
    const std::optional<std::int64_t> least = break_even(loop, region, model);
    const std::optional<std::int64_t> trips = loop.coverage->trips.integer();
    if (least && trips.value_or(*least) >= *least) {
      loop.coverage->min_trips = *least;
      continue;
    }
    if (trips && pays_among_others(loop, *trips, region, model)) continue;
    on_host.insert(loop.id);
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
  std::erase_if(region.loops, [&](const plan::StripLoop& each) { return on_host.contains(each.id); });
}

}  // namespace sf95c::xform
