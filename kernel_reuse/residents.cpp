#include "kernel_reuse/residents.h"

#include <algorithm>
#include <map>
#include <utility>

#include "kernel_reuse/image_scope.h"
#include "kernel_reuse/slots.h"
#include "kernel_reuse/window.h"
#include "kernel_sched/schedule.h"
#include "stream_plan/footprint.h"
#include "stream_plan/region_time.h"
#include "stream_plan/register_choice.h"
#include "stream_plan/srf_allocation.h"

namespace sf95c::reuse {
namespace {

using xform::Pass;

/// An offer that could not save this share of its statements' time is not tried.
constexpr double least_share = 0.004;

/// Traffic that costs no time still counts for this share of what it could, which settles ties for less.
constexpr double traffic_weight = 0.05;

/// Each trial sizes loops and follows a timeline.
constexpr int most_trials = 64;

/// Of the room that is left.
constexpr std::array shares = {0.5, 0.75, 0.875, 0.9375};

class Planner {
 public:
  Planner(plan::Region& region, xform::Context& context)
      : region_(region), context_(context), machine_(context.machine) {}

  void run() {
    std::vector<Offer> offers;
    for (const auto& find : {offer_slots, offer_images, offer_windows})
      std::ranges::move(find(region_, context_), std::back_inserter(offers));
    const auto worth = [&](const Offer& each) {
      const std::int64_t words = each.words.value_or(unknown_words);
      return std::pair(words < plan::stream_capacity(machine_),
                       each.saved_cycles / static_cast<double>(words));
    };
    std::ranges::stable_sort(offers, std::greater{}, worth);
    for (const Offer& offer : offers) consider(offer);
  }

 private:
  static constexpr std::int64_t unknown_words = plan::typical_extent * plan::typical_extent;

  /// The outermost statements of the region that hold the scope.
  ir::Statements around(ir::Statements scope) const {
    const auto holder = [&](const ir::Stmt& stmt) {
      return std::ranges::find_if(region_.statements, [&](const ir::Stmt& each) {
        return ir::holds({&each, 1}, stmt);
      });
    };
    return {holder(scope.front()), holder(scope.back()) + 1};
  }

  double cost_of(plan::Region& region, ir::Statements statements) const {
    plan::place_loops(region, machine_);
    plan::choose_registers(region, machine_);
    const plan::Forecast forecast = plan::forecast(region, statements, context_.model);
    return forecast.cycles + traffic_weight * forecast.memory_words / machine_.peak_memory_words_per_cycle();
  }

  std::int64_t room_in(ir::Statements scope) const {
    std::int64_t room = plan::stream_capacity(machine_);
    for (const plan::StripLoop& loop : region_.loops) {
      if (ir::holds(scope, *loop.source)) room = std::min(room, plan::room_for(loop, region_, machine_));
    }
    return room;
  }

  /// A size that was asked for is not given up for a resident.
  bool make_way(plan::Region& trial, ir::Statements scope) const {
    if (!plan::place_residents(trial, machine_)) return false;
    return std::ranges::all_of(trial.loops, [&](plan::StripLoop& loop) {
      const std::int64_t room = plan::room_for(loop, trial, machine_);
      const bool is_touched = !loop.is_spare && ir::holds(scope, *loop.source);
      if (loop.axes.empty() || (!is_touched && plan::srf_words(loop, machine_) <= room)) return true;
      const std::int64_t points = plan::strip_points(loop);
      return context_.sketch_sizes(loop, room) &&
             (loop.is_spare || !(context_.has_strip_size || loop.asked_points) ||
              plan::strip_points(loop) == points);
    });
  }

  void consider(const Offer& offer) {
    const std::int64_t room = room_in(offer.scope);
    const bool may_fit = offer.words && *offer.words <= room;
    const bool takes_part = context_.passes.has(Pass::partial_reuse);
    const bool takes_whole =
        offer.is_whole_stream ? context_.passes.has(Pass::whole_stream_reuse) : takes_part;
    if (trials_ >= most_trials || offer.saved_cycles <= 0 || !(may_fit ? takes_whole : takes_part)) return;
    const ir::Statements statements = around(offer.scope);
    const auto [entry, is_new] = costs_.try_emplace({statements.data(), statements.size()});
    if (is_new) entry->second = cost_of(region_, statements);
    const double before = entry->second;
    const double held =
        offer.words && !may_fit ? static_cast<double>(room) / static_cast<double>(*offer.words) : 1;
    if (offer.saved_cycles * held * runs_of(offer.scope, statements) < least_share * before) return;

    std::optional<plan::Region> best;
    double least = before;
    const auto attempt = [&](std::int64_t words) {
      plan::Region trial = region_;
      try {
        if (words <= 0 || !offer.take(trial, words) || !make_way(trial, offer.scope)) return false;
      } catch (const sched::DoesNotFit&) {  // a relay
        return false;
      }
      ++trials_;
      const double cost = cost_of(trial, statements);
      if (cost >= least) return false;
      least = cost;
      best = std::move(trial);
      return true;
    };
    if (!(may_fit && attempt(offer.words.value())) && takes_part) {
      for (const double share : shares) {
        const std::int64_t words = static_cast<std::int64_t>(share * static_cast<double>(room)) /
                                   machine_.block_words() * machine_.block_words();
        if (words >= offer.words.value_or(words + 1) || (!attempt(words) && (best || offer.words))) break;
      }
    }
    if (!best) return;
    region_ = std::move(*best);
    costs_ = {{{statements.data(), statements.size()}, least}};
  }

  /// How often the host loops around a scope are likely to run it.
  double runs_of(ir::Statements scope, ir::Statements statements) const {
    double runs = 1;
    ir::for_each_stmt(statements, [&](const ir::Stmt& stmt) {
      if (ir::is_loop(stmt) && ir::holds(ir::body_of(stmt), scope.front())) runs *= likely_trips(stmt);
    });
    return runs;
  }

  plan::Region& region_;
  xform::Context& context_;
  const Machine& machine_;
  std::map<std::pair<const ir::Stmt*, std::size_t>, double> costs_;  ///< Of the region as it is.
  int trials_ = 0;
};

}  // namespace

void keep_in_srf(plan::Region& region, xform::Context& context) {
  for (plan::StripLoop& loop : region.loops) {
    bool is_stale = loop.coverage.has_value();
    for (plan::Step& step : loop.steps) {
      if (auto* transfer = std::get_if<plan::Transfer>(&step))
        is_stale = std::exchange(transfer->kept_share, 0) > 0 || is_stale;
    }
    if (is_stale) context.sketch_sizes(loop, plan::stream_capacity(context.machine));
  }
  if (context.passes.has(Pass::whole_stream_reuse) || context.passes.has(Pass::partial_reuse))
    Planner(region, context).run();
}

void anticipate(plan::StripLoop& loop, const xform::Context& context) {
  const std::int64_t small = plan::stream_capacity(context.machine) / 3;
  if (loop.axes.size() != 1 || loop.axes[0].extent.value_or(small + 1) > small) return;
  for (plan::Step& step : loop.steps) {
    auto* load = std::get_if<plan::Transfer>(&step);
    if (load == nullptr || load->is_store) continue;
    const std::optional<Slide> slide =
        context.passes.has(Pass::partial_reuse) ? slide_of(*load, loop, context) : std::nullopt;
    if (slide)
      load->kept_share =
          std::max(1 - static_cast<double>(slide->hop) / static_cast<double>(slide->span), 0.0);
    if (context.passes.has(Pass::whole_stream_reuse) &&
        repeating_loop(*load, loop, context.program) != nullptr)
      load->kept_share = 1;
  }
}

}  // namespace sf95c::reuse
