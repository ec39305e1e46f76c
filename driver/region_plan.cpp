// The loops of a region are analysed once. Each version then chooses among their schedules at its own sizes,
// and shares out the SRF.

#include "driver/region_plan.h"

#include <algorithm>
#include <utility>

#include "backend/plan/register_choice.h"
#include "backend/plan/remarks.h"
#include "backend/plan/srf_allocation.h"
#include "backend/plan/thresholds.h"
#include "backend/time_model/prediction.h"
#include "backend/time_model/region_time.h"
#include "kernel_reuse/pricing.h"
#include "kernel_reuse/residents.h"
#include "stream_xform/lower/strips/kernel_call.h"
#include "stream_xform/lower/transfer_order.h"
#include "stream_xform/search/cover.h"
#include "stream_xform/search/profit.h"
#include "stream_xform/search/rings/staggered_runs.h"
#include "stream_xform/search/rings/time_tiling.h"
#include "stream_xform/search/single_loops.h"
#include "stream_xform/search/splice.h"
#include "stream_xform/search/versions.h"
#include "strip_mining/limits.h"
#include "strip_mining/longest.h"
#include "strip_mining/sizes.h"

namespace sf95c::driver {
namespace {

using xform::Pass;

/// One way to share out the SRF among the mapped loops and some rings.
struct Sharing {
  plan::Region region;
  ir::Diagnostics remarks;
  plan::Region spare;  ///< If it has no rings, and sizes that only the run knows: see `Rivals`.
};

bool has_open_sizes(const plan::Region& region) {
  return ir::find_stmt(region.statements, [](const ir::Stmt& each) {
           const auto* loop = each.as<ir::Do>();
           return loop != nullptr && !(loop->first.is_constant() && loop->last.is_constant());
         }) != nullptr;
}

/// Sizes the others too, and replaces the region by any that is better.
void keep_the_best(plan::Region& region, std::vector<plan::Region> others, xform::Context& context) {
  if (others.empty() || context.model.allowance < 0) return;
  double least = reuse::traced_cost(region, region.statements, context.model);
  for (plan::Region& other : others) {
    strips::choose_sizes(other, context.wishes, context.model);
    const double cost = reuse::traced_cost(other, other.statements, context.model);
    if (cost < least) region = std::move(other);
    least = std::min(least, cost);
  }
}

Sharing share_srf(const plan::Region& mapped, const xform::ReadyCovers& rings, xform::Analyses& analyses,
                  bool is_direct) {
  xform::Context& context = analyses.context;
  plan::Region region = xform::with_ready_covers(mapped, rings, context);
  ir::Diagnostics others = std::exchange(context.remarks, {});
  strips::choose_longest_strips(region, context.machine, context.wishes.points, context.remarks);

  // What a loop costs depends on its strips, and on whether one run of it must wait for the last.
  xform::order_transfers(region, analyses.matrix.dependences);
  if (!is_direct) xform::keep_short_loops_on_host(region, context.model, context.remarks);
  plan::Region spare = rings.empty() && has_open_sizes(region) ? region : plan::Region{};
  if (!is_direct) {
    std::vector<plan::Region> with_fewer_residents = reuse::keep_in_srf(region, context);
    strips::choose_sizes(region, context.wishes, context.model);
    keep_the_best(region, std::move(with_fewer_residents), context);
  }
  for (plan::Region* each : {&region, &spare}) {
    plan::place_loops(*each, context.machine);
    plan::choose_registers(*each, context.machine);
  }
  return {std::move(region), std::exchange(context.remarks, std::move(others)), std::move(spare)};
}

/// Rings take the SRF from the arrays that would stay there, so they must beat the best sharing without them.
Sharing best_sharing(const plan::Region& mapped, xform::Analyses& analyses, bool is_direct) {
  xform::Context& context = analyses.context;
  Sharing best = share_srf(mapped, {}, analyses, is_direct);
  const plan::Region spare = std::move(best.spare);
  xform::ReadyCovers tiles;
  if (context.passes.has(Pass::time_tiling))
    tiles = xform::stencil::find_time_tiles({best.region, spare}, analyses);
  if (!tiles.empty()) best = share_srf(mapped, tiles, analyses, is_direct);
  if (!context.passes.has(Pass::fusion)) return best;

  // A staggered run takes it from the residents around it too, so the whole region must gain.
  const xform::ReadyCovers runs = xform::stencil::with_staggered_runs({best.region, spare}, tiles, analyses);
  if (runs.size() == tiles.size()) return best;
  Sharing fused = share_srf(mapped, runs, analyses, is_direct);
  const auto cycles = [&](const Sharing& each) {
    return plan::forecast(each.region, each.region.statements, context.model).cycles;
  };
  return std::move(cycles(fused) < cycles(best) ? fused : best);
}

plan::Region plan_version(xform::Analyses& analyses, const CompileOptions& options) {
  xform::Context& context = analyses.context;
  const dc::Region& source = analyses.matrix.region;
  context.model.allowance = plan::thresholds::allowance_for_a_plan;

  // Kernels are scheduled here, since what does not fit the clusters is cut, which adds streams.
  plan::Region mapped{
      .procedure = source.procedure, .statements = source.statements, .runs_once = source.runs_once};
  if (!options.direct) xform::cover_nests(mapped, analyses);
  xform::stream_single_loops(mapped, analyses);

  auto [region, remarks, spare] = best_sharing(mapped, analyses, options.direct);
  for (const ir::Diagnostic& each : remarks.sorted()) context.remarks.add(each);
  strips::explain_sizes(region, context.wishes, context.model, context.remarks);
  xform::name_kernels(region, context.program);
  plan::describe(region, context.program, context.remarks);
  return region;
}

}  // namespace

plan::Region plan_region(dc::Matrix& matrix, xform::Context& context, const CompileOptions& options) {
  const dc::Solver& solver = matrix.dependences.solver();
  const int surrenders = solver.surrenders();
  context.wishes = {options.strategy, options.strip_size, context.passes.has(Pass::overlap), options.direct};
  xform::Analyses analyses(matrix, context);
  xform::Versions versions(matrix.region, context);
  while (versions.assume_next_class()) versions.add(plan_version(analyses, options));
  plan::Region region = versions.finish(plan_version(analyses, options));
  if (region.versions.empty()) region.prediction = plan::predict(region, context.model);
  if (solver.surrenders() > surrenders) {
    context.remarks.add(
        {ir::Severity::remark,
         region.statements.front().location,
         "some subscripts here are too hard to analyse in the time allowed",
         {"the references are taken to depend on each other, so the mapping may be a simpler one",
          "subscripts with fewer counters or smaller coefficients are easier"}});
  }
  return region;
}

}  // namespace sf95c::driver
