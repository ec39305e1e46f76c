#include "stream_xform/search/choice.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include "backend/plan/footprint.h"
#include "backend/plan/register_choice.h"
#include "backend/plan/thresholds.h"
#include "backend/time_model/region_time.h"
#include "backend/time_model/time_model.h"
#include "core/ir/conditions.h"
#include "stream_xform/fine/edges.h"
#include "stream_xform/fine/order.h"
#include "stream_xform/fine/roles.h"
#include "stream_xform/search/choice_notes.h"
#include "stream_xform/search/expected_reuse.h"

namespace sf95c::xform {
namespace {

/// Those of the host and strip levels, which are the axes of the strip loop.
std::vector<int> axis_order(const dc::Schedule& schedule) {
  std::vector<int> order = schedule.loops_with(Role::host);
  std::ranges::copy(schedule.loops_with(Role::strip), std::back_inserter(order));
  return order;
}

/// A schedule must serve other sizes too, so each loop of unknown length is tried at three: around the likely
/// one, or below its bound. Gives the iterations of each axis.
std::vector<Vector> sample_trips(const dc::Schedule& schedule, Context& context) {
  const auto& around = plan::thresholds::trips_around;
  const auto& below = plan::thresholds::trips_below;
  std::vector<Vector> samples(around.size());
  for (const int loop : axis_order(schedule)) {
    const ir::Expr& trips = schedule.trips[loop];
    const auto likely = static_cast<double>(likely_trips(schedule, loop, context));
    const bool is_bounded = context.assumptions.bound(trips, schedule.statements.front()).has_value();
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const double factor = trips.is_constant() ? 1 : (is_bounded ? below : around).at(i);
      samples[i].push_back(std::max<std::int64_t>(std::llround(factor * likely), 1));
    }
  }
  if (samples[0] == samples[1]) samples.resize(1);
  return samples;
}

double points_of(const Vector& extents) {
  return std::accumulate(extents.begin(), extents.end(), 1.0, std::multiplies<double>{});
}

plan::Axis& crossing_axis(plan::StripLoop& loop) {
  return *std::ranges::find(loop.axes, true, &plan::Axis::crosses_clusters);
}

/// Puts the strip loops of one schedule together.
class Pricer {
 public:
  Pricer(Choice& choice, const Demands& demands, bool runs_once, Context& context)
      : choice_(choice),
        demands_(demands),
        context_(context),
        runs_once_(runs_once),
        samples_(sample_trips(choice.nest.schedule, context)) {}

  /// Fixes the sizes that a directive gives.
  std::optional<Obstacle> obey(plan::StripLoop& loop) const {
    const auto kernels = std::ssize(loop.calls());
    if (demands_.is_one_kernel && kernels > 1) {
      return Obstacle{
          fmt::format("the loops need {} kernels, for want of stream buffers or registers, or to pass "
                      "values between iterations",
                      kernels)};
    }
    const std::vector<int> order = axis_order(choice_.nest.schedule);
    for (std::size_t level = 0; level < order.size(); ++level) {
      plan::Axis& axis = loop.axes[level];
      const std::int64_t asked = demands_.tile[order[level]];
      const std::int64_t size = std::min(asked, axis.extent.value_or(asked));
      if (asked == 0) continue;
      const bool is_possible = axis.freedom == plan::Axis::Freedom::any
                                   ? (size >= axis.least || axis.extent == size) && size <= axis.most
                               : axis.freedom == plan::Axis::Freedom::fixed ? size == axis.size
                                                                            : axis.extent == size;
      if (!is_possible) return Obstacle{"no mapping of the nest has tiles of that shape"};
      axis.size = size;
      axis.freedom = plan::Axis::Freedom::fixed;
      loop.limited_by = plan::SizeLimit::user;
    }
    return std::nullopt;
  }

  /// `share` says how many of the iterations across the clusters the strip loop takes.
  template <class Share>
  std::optional<Obstacle> add(Lowered piece, const Share& share, bool is_certain) {
    plan::StripLoop& loop = piece.loop;
    loop.asked_points = demands_.strip;
    mark_expected_reuse(loop, context_);
    if (loop.steps.empty() ||
        !strips::sketch_sizes(loop, plan::stream_capacity(context_.machine), context_.wishes,
                              context_.model) ||
        (demands_.strip && loop.is_cut_short()))
      return Obstacle{"its strips do not fit in the SRF"};
    choice_.condition = ir::all_of({choice_.condition, piece.condition});
    for (plan::Axis& axis : loop.axes) {
      if (axis.freedom != plan::Axis::Freedom::whole) continue;
      axis.least = axis.size;
      choice_.condition =
          ir::both(choice_.condition, ir::combine(ir::Op::less_equal, axis.end, ir::wide(axis.size)));
    }
    if (choice_.condition.integer() == 0)
      return Obstacle{"its rows do not fit a strip, or are not contiguous"};
    choice_.cycles += likely_cycles(loop, share);
    if (runs_once_ && loop.host_loops.empty() && is_certain)
      choice_.cycles += plan::first_run_cycles(loop, context_.model);
    choice_.registers_used += piece.registers_used;
    choice_.scratchpad_words = std::max(choice_.scratchpad_words, piece.scratchpad_words);
    choice_.loops.push_back(std::move(loop));
    return std::nullopt;
  }

 private:
  template <class Share>
  double likely_cycles(const plan::StripLoop& loop, const Share& share) const {
    double sum = 0;
    for (const Vector& trips : samples_) {
      Vector extents = trips;
      for (std::size_t level = 0; level < extents.size(); ++level) {
        if (loop.axes[level].crosses_clusters) extents[level] = share(trips[level]);
      }
      // The last row of a wavefront's band ends later than the first.
      if (const int skew = choice_.nest.schedule.skew; skew > 0)
        extents.back() += skew * (loop.axes[extents.size() - 2].size - 1);
      sum += plan::demand_of(loop, extents, context_.model).cycles * points_of(samples_.front()) /
             points_of(trips);
    }
    return sum / static_cast<double>(samples_.size());
  }

  Choice& choice_;
  const Demands& demands_;
  Context& context_;
  bool runs_once_;
  std::vector<Vector> samples_;
};

/// The timeline knows nothing yet of what will stay in the SRF. Records that are dealt to the clusters can
/// stay there only through a relay.
double traced_price(const Choice& sketch, int procedure, plan::Model& model) {
  double cycles = 0;
  bool hinders_reuse = false;
  for (const plan::StripLoop& loop : sketch.loops) {
    cycles += plan::traced_cycles(loop, {.procedure = procedure}, model);
    for (const plan::Transfer* each : loop.transfers()) {
      if (each->may_stay || each->kept_share > 0) return HUGE_VAL;
      hinders_reuse = hinders_reuse || (!loop.host_loops.empty() && each->is_store &&
                                        each->dealing == isa::Dealing::by_record);
    }
  }
  return hinders_reuse ? cycles * plan::thresholds::near_tie : cycles;
}

/// The closed form cannot tell the first few apart, so the timeline picks the one to start with.
std::vector<const Choice*> by_promise(const Sketches& sketches, int procedure, plan::Model& model) {
  std::vector<const Choice*> order;
  std::size_t ties = 0;
  // Where each use of a stream writes a descriptor, the closed form is much rougher.
  const bool is_rough = plan::lacks_descriptors(sketches.front().loops.front(), model.machine);
  const double tie = is_rough ? plan::thresholds::rough_tie : plan::thresholds::near_tie;
  for (const Choice& each : sketches) {
    order.push_back(&each);
    if (each.cycles <= tie * sketches.front().cycles) ++ties;
  }
  ties = std::min(ties, plan::thresholds::most_traced_ties);
  if (ties < 2 || sketches.front().cycles < plan::thresholds::shortest_traced_tie || model.allowance < 0)
    return order;
  double fastest = traced_price(sketches.front(), procedure, model);
  for (std::size_t number = 1; number < ties && std::isfinite(fastest); ++number) {
    const double cycles = traced_price(*order[number], procedure, model);
    if (model.log.is_on() && std::isfinite(cycles))
      model.log.candidate(order[number]->loops.front().source->location,
                          one_line(order[number]->nest.schedule, model.program) + ", by the timeline",
                          cycles);
    if (cycles > plan::thresholds::least_strip_gain * fastest) continue;
    fastest = cycles;
    std::rotate(order.begin(), order.begin() + number, order.begin() + number + 1);
  }
  return order;
}

void log_outcome(const dc::Schedule& schedule, const Result<Choice>& outcome, Effort effort,
                 const Context& context) {
  const plan::SearchLog& log = context.model.log;
  if (!log.is_on()) return;
  const std::string what = fmt::format("{} {}", effort == Effort::sketch ? "sketch" : "schedule",
                                       one_line(schedule, context.program));
  const ir::Location location = schedule.statements.front().location;
  outcome ? log.candidate(location, what, outcome->cycles)
          : log.rejected(location, what, outcome.obstacle().cause);
}

}  // namespace

Result<Choice> Chooser::price(MappedNest nest, Effort effort) {
  Choice choice{.nest = std::move(nest)};
  const dc::Schedule& schedule = choice.nest.schedule;
  choice.condition = choice.nest.share == MappedNest::Share::all ? choice.nest.condition : ir::integer(1);
  const Result<Demands> demands = demands_on(schedule, context_.program);
  if (!demands) return demands.obstacle();
  Result<Lowered> main = lower(choice.nest, {effort, next_register_}, matrix_, context_, swizzles_);
  if (!main) return main.obstacle();
  choice.homes = main->homes;

  Pricer pricer(choice, *demands, matrix_.region.runs_once, context_);
  const plan::Axis wide_tiles = crossing_axis(main->loop);
  const std::int64_t tile = schedule.takes_whole_tiles() ? wide_tiles.size : 1;
  std::optional<Obstacle> obstacle = pricer.obey(main->loop);
  if (!obstacle)
    obstacle = pricer.add(
        std::move(*main), [&](std::int64_t trips) { return trips / tile * tile; }, true);
  if (obstacle) return *obstacle;
  if (schedule.has_lattices()) choice.cycles *= plan::thresholds::price_of_indices;
  const ir::Expr rest = schedule.trips[schedule.across()] - wide_tiles.end;
  if (tile == 1 || rest.integer() == 0) return choice;

  // The iterations that fill no wide tile take narrow ones.
  MappedNest narrow = choice.nest;
  narrow.schedule = with_one_round(schedule);
  Result<Lowered> piece =
      lower(narrow, {effort, next_register_ + choice.registers_used}, matrix_, context_, swizzles_);
  if (!piece) return piece.obstacle();
  plan::Axis& axis = crossing_axis(piece->loop);
  axis.begin = wide_tiles.end;
  axis.extent = rest.is_constant() || !axis.extent ? rest.integer() : tile - 1;
  axis.likely_extent = std::max<std::int64_t>(axis.likely_extent - wide_tiles.likely_extent, 1);
  obstacle = pricer.add(
      std::move(*piece), [&](std::int64_t trips) { return trips % tile; }, rest.is_constant());
  if (obstacle) return *obstacle;
  return choice;
}

Result<Sketches> Chooser::sketch(const MappedNest& nest) {
  const Result<Demands> demands = demands_on(nest.schedule, context_.program);
  if (!demands) return demands.obstacle();
  Sketches sketches;
  std::optional<Obstacle> obstacle;
  std::size_t obstacle_depth = 0;
  const auto add_schedules_of = [&](MappedNest form) {
    Proposals proposals = propose_roles(form, *demands, context_);
    if (!obstacle && (proposals.legal.empty() || std::ranges::max(demands->unroll) > 0))
      obstacle = proposals.obstacle;
    for (dc::Schedule& legal : proposals.legal) {
      form.schedule = std::move(legal);
      Result<Choice> choice = price(form, Effort::sketch);
      log_outcome(form.schedule, choice, Effort::sketch, context_);
      const std::size_t depth = form.schedule.loops_with(Role::strip).size();
      if (choice) {
        sketches.push_back(std::move(*choice));
      } else if (depth > obstacle_depth || (obstacle && obstacle->is_incidental)) {
        // The order of the source is the last resort, where a dependence has ruled out all else.
        const bool is_last_resort = form.schedule.layout == dc::Layout::unshared && proposals.obstacle;
        obstacle = is_last_resort ? proposals.obstacle : choice.obstacle();
        obstacle_depth = depth;
      }
    }
  };
  add_schedules_of(nest);
  const bool is_edge = nest.form == MappedNest::Form::edge;
  const auto is_strided = [](const Choice& each) {
    return each.nest.schedule.trips[each.nest.schedule.across()].integer() != 1;
  };
  if (is_edge && !std::ranges::all_of(sketches, is_strided)) std::erase_if(sketches, is_strided);
  if (context_.passes.has(Pass::collapsing) && std::ranges::max(demands->tile) == 0 && !is_edge &&
      !should_keep_rows(nest.schedule, matrix_, context_)) {
    if (std::optional<MappedNest> longer = collapse(nest, context_)) add_schedules_of(std::move(*longer));
  }
  if (context_.passes.has(Pass::collapsing) &&
      directives_on(context_.program, nest.schedule.statements).empty() && !is_edge) {
    if (std::optional<MappedNest> indexed = collapse_by_index(nest, context_))
      add_schedules_of(std::move(*indexed));
  }
  if (sketches.empty()) return obstacle.value_or(Obstacle{"none of its loops can run across the clusters"});
  std::ranges::stable_sort(sketches, {}, &Choice::cycles);
  return sketches;
}

Result<Choice> Chooser::schedule(const Sketches& sketches) {
  std::optional<Result<Choice>> best;
  int scheduled = 0;
  std::map<dc::Layout, int> misfits;
  std::vector<const Choice*> order = by_promise(sketches, matrix_.region.procedure, context_.model);
  for (auto next = order.begin(); next != order.end(); ++next) {
    const Choice& sketch = **next;
    const bool has_one = best && *best;
    const double promise =
        std::max(sketch.cycles, order.front()->cycles);  // which the timeline has put first
    if (has_one && (promise > plan::thresholds::worth_scheduling * (*best)->cycles ||
                    scheduled >= plan::thresholds::most_scheduled))
      break;
    ++scheduled;
    Result<Choice> choice = price(sketch.nest, Effort::schedule);
    log_outcome(sketch.nest.schedule, choice, Effort::schedule, context_);
    // A kernel that does not fit takes longest to schedule, so a layout that keeps failing is tried last.
    const dc::Layout layout = sketch.nest.schedule.layout;
    if (!choice && !choice.obstacle().lacks.empty() && ++misfits[layout] == 2)
      std::stable_partition(next + 1, order.end(),
                            [&](const Choice* each) { return each->nest.schedule.layout != layout; });
    if (!best || (choice && (!has_one || choice->cycles < (*best)->cycles))) best = std::move(choice);
  }
  if (best.value()) next_register_ += (*best)->registers_used;
  return std::move(*best);
}

}  // namespace sf95c::xform
