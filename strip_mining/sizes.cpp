#include "strip_mining/sizes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "backend/plan/footprint.h"
#include "backend/plan/register_choice.h"
#include "backend/plan/srf_allocation.h"
#include "backend/plan/thresholds.h"
#include "backend/time_model/region_time.h"
#include "backend/time_model/time_model.h"
#include "core/ir/edit.h"
#include "strip_mining/formulas.h"
#include "strip_mining/shapes.h"

namespace sf95c::strips {
namespace {

namespace thresholds = plan::thresholds;

using ir::Expr;
using plan::Axis;

class Sizer {
 public:
  Sizer(plan::StripLoop& loop, std::int64_t room, const Wishes& wishes, plan::Model& model)
      : loop_(loop),
        wishes_(wishes),
        points_(wishes.points ? wishes.points : loop.asked_points),
        model_(model),
        shapes_(loop, room, model.machine),
        extents_(plan::likely_extents(loop)) {}

  bool sketch(bool tries_single_buffers) {
    gather(false);
    const bool has_double = !candidates_.empty() && candidates_.front().buffering.inner > 1;
    if (tries_single_buffers && has_double && !points_ && !is_sized_at_run_time()) gather_with({1, 1}, false);
    if (!candidates_.empty()) adopt(best());
    return !candidates_.empty();
  }

  bool choose(const plan::Region& region) {
    const bool searches = wishes_.strategy == Strategy::optimal && !loop_.is_spare;
    gather(searches);
    if (candidates_.empty()) return false;
    log_candidates("closed form");
    if (searches) trace_the_best(region);
    const Candidate chosen = best();
    adopt(chosen);
    if (wishes_.strategy != Strategy::optimal && is_length_free()) follow_formula(chosen);
    return true;
  }

 private:
  struct Candidate {
    Buffering buffering;
    std::int64_t width = 0;
    std::int64_t length = 0;
    std::int64_t longest = 0;  ///< That would fit.
    double cycles = 0;
    double strips = 0;
    std::size_t rank = 0;  ///< Among those of its width and buffering.
  };

  bool is_length_free() const {
    return !points_ && shapes_.length != nullptr && shapes_.length->freedom == Axis::Freedom::any;
  }

  bool is_sized_at_run_time() const {
    return is_length_free() &&
           (!shapes_.length->extent || (shapes_.width != nullptr && !shapes_.width->extent));
  }

  void gather(bool is_thorough) {
    const bool has_hoisted = std::ranges::any_of(
        loop_.buffers, [&](const plan::Buffer& each) { return each.level < std::ssize(loop_.axes); });
    if (wishes_.overlaps) {
      gather_with({2, 2}, is_thorough);
      if (has_hoisted) gather_with({2, 1}, is_thorough);
      if (is_thorough) gather_with({3, has_hoisted ? 1 : 2}, is_thorough);
    }
    if (candidates_.empty() || (is_thorough && !is_sized_at_run_time()) || (points_ && !reaches_points()))
      gather_with({1, 1}, is_thorough);
    if (!points_) return;

    // The size that was asked for comes before the depth of the buffers.
    std::int64_t nearest = 0;
    for (const Candidate& each : candidates_)
      nearest = std::max(nearest, each.length * std::max<std::int64_t>(each.width, 1));
    std::erase_if(candidates_, [&](const Candidate& each) {
      return each.length * std::max<std::int64_t>(each.width, 1) < nearest;
    });
  }

  bool reaches_points() {
    return std::ranges::any_of(candidates_, [&](const Candidate& each) { return !is_short(each); });
  }

  bool is_short(const Candidate& candidate) {
    if (shapes_.length == nullptr) return false;
    if (shapes_.width != nullptr) shapes_.width->size = candidate.width;
    return candidate.length < shapes_.length_for(static_cast<double>(points_.value()));
  }

  void gather_with(Buffering buffering, bool is_thorough) {
    shapes_.set(buffering);
    if (shapes_.length == nullptr) {
      if (shapes_.fits()) consider({buffering});
      return;
    }
    Axis& axis = *shapes_.length;
    for (const std::int64_t width : shapes_.widths(points_)) {
      if (shapes_.width != nullptr) shapes_.width->size = width;
      const std::int64_t longest = shapes_.longest_fit(axis);
      if (longest == 0) continue;
      if (!is_length_free() || is_sized_at_run_time()) {
        const bool is_asked = points_ && axis.freedom == Axis::Freedom::any;
        consider({buffering, width,
                  is_asked ? std::min(shapes_.length_for(static_cast<double>(*points_)), longest) : longest,
                  longest});
        continue;
      }
      const std::size_t first = candidates_.size();
      const std::int64_t shortest = Shapes::balanced(1, axis);
      double fastest = HUGE_VAL;
      for (std::int64_t size = Shapes::balanced(longest, axis);;) {
        const double cycles = consider({buffering, width, size, longest});
        fastest = std::min(fastest, cycles > 0 ? cycles : fastest);
        if (cycles > thresholds::strip_doubt * fastest || size <= shortest) break;
        const std::int64_t next =
            std::min(size - axis.unit,
                     (is_thorough ? thresholds::next_strip : thresholds::next_sketched_strip).of(size)) /
            axis.unit * axis.unit;
        size = std::min(Shapes::balanced(next, axis), size - 1);
      }
      const std::span own = std::span(candidates_).subspan(first);
      for (Candidate& each : own)
        each.rank =
            std::ranges::count_if(own, [&](const Candidate& other) { return other.cycles < each.cycles; });
    }
  }

  double consider(Candidate candidate) {
    apply(candidate);
    if (!shapes_.fits()) return 0;  // a longer one may, if it lies in a resident
    const plan::Demand demand = plan::demand_of(loop_, extents_, model_);
    candidate.cycles = demand.cycles;
    candidate.strips = demand.strips;
    return candidates_.emplace_back(candidate).cycles;
  }

  /// Those that the closed form ranks first, with a few of every width and buffering.
  void trace_the_best(const plan::Region& region) {
    const double fastest = std::ranges::min(candidates_, {}, &Candidate::cycles).cycles;
    const auto score = [&](const Candidate& each) {
      return each.cycles / fastest + thresholds::rank_penalty * static_cast<double>(each.rank);
    };
    std::vector<double> scores(candidates_.size());
    std::ranges::transform(candidates_, scores.begin(), score);
    std::ranges::sort(scores);
    const double worst =
        std::min(scores[std::min(thresholds::most_traced_sizes, scores.size()) - 1], thresholds::strip_doubt);
    std::erase_if(candidates_, [&](const Candidate& each) {
      const bool is_unsteady = each.strips <= thresholds::few_strips && each.buffering.inner == 2;
      return !is_unsteady && score(each) > std::max(worst, scores[0]);
    });
    if (candidates_.size() == 1) return;
    for (Candidate& each : candidates_) {
      apply(each);
      each.cycles = plan::traced_cycles(loop_, region, model_);
    }
    log_candidates("timeline");
  }

  void log_candidates(std::string_view priced_by) const {
    if (!model_.log.is_on()) return;
    for (const Candidate& each : candidates_) {
      const std::string strips = each.length == 0 ? "fixed strips"
                                 : each.width == 0
                                     ? fmt::format("strips of {}", each.length)
                                     : fmt::format("strips of {} x {}", each.width, each.length);
      model_.log.candidate(
          loop_.source->location,
          fmt::format("{}, buffer depth {}, by the {}", strips, each.buffering.inner, priced_by),
          each.cycles);
    }
  }

  Candidate best() const {
    const double fastest = std::ranges::min(candidates_, {}, &Candidate::cycles).cycles;
    return *std::ranges::find_if(candidates_, [&](const Candidate& each) {
      return each.cycles * thresholds::least_strip_gain <= fastest;
    });
  }

  void apply(const Candidate& candidate) {
    shapes_.set(candidate.buffering);
    if (shapes_.width != nullptr) shapes_.width->size = candidate.width;
    if (shapes_.length == nullptr) return;
    shapes_.length->size = candidate.length;
    shapes_.length->run_time_size = shapes_.length->fills_its_room = {};
    if (is_sized_at_run_time()) size_at_run_time();
  }

  void adopt(const Candidate& candidate) {
    const bool is_cut = points_
                            ? is_short(candidate)
                            : shapes_.length != nullptr &&
                                  candidate.length >= Shapes::balanced(candidate.longest, *shapes_.length);
    apply(candidate);

    const bool is_whole = loop_.buffers.empty() || std::ranges::all_of(loop_.axes, [](const Axis& axis) {
                            return axis.extent && axis.size >= *axis.extent;
                          });
    const bool is_tiled_by_hand = shapes_.length == nullptr && loop_.limited_by == plan::SizeLimit::user;
    const bool is_long = shapes_.length != nullptr && shapes_.length->size == shapes_.length->extent;
    const bool is_cut_short = is_cut && !is_long;
    const bool fills_scratchpad = std::ranges::any_of(loop_.axes, [](const Axis& axis) {
      const std::int64_t holds = axis.scratchpad_holds;
      return holds > 0 && axis.extent.value_or(holds + 1) > holds &&
             axis.size >= std::min(holds, Shapes::balanced(holds, axis));
    });
    const bool is_asked = is_tiled_by_hand || (points_ && !is_cut_short);
    loop_.limited_by = is_whole           ? plan::SizeLimit::extent
                       : is_asked         ? plan::SizeLimit::user
                       : fills_scratchpad ? plan::SizeLimit::scratchpad
                       : is_cut_short     ? plan::SizeLimit::srf_capacity
                                          : plan::SizeLimit::model;
  }

  void follow_formula(Candidate candidate) {
    if (is_sized_at_run_time()) return;
    double all = 1;
    for (const std::int64_t extent : extents_) all *= static_cast<double>(extent);
    const double points = points_by(wishes_.strategy, costs_along(*shapes_.length, loop_, model_), all);
    const Candidate fitting = candidate;
    // Evening the strips out must not make them much shorter than the formula's.
    const std::int64_t extent = shapes_.length->extent.value();
    const std::int64_t strips = std::max<std::int64_t>(extent / shapes_.length_for(points), 1);
    candidate.length =
        Shapes::balanced(std::min((extent + strips - 1) / strips, candidate.longest), *shapes_.length);
    apply(candidate);
    adopt(shapes_.fits() ? candidate : fitting);
  }

  /// As a real, whether or not it fits.
  Expr best_length(const StripCosts& costs, Expr (*extent_of)(const Axis&)) const {
    const Axis& axis = *shapes_.length;
    const auto real = [](const Expr& value) { return ir::convert(value, ir::Type::f64); };
    Expr all = real(ir::wide(1));
    Expr others = all;
    for (const Axis& each : loop_.axes) {
      all = all * real(extent_of(each));
      if (&each != &axis && each.is_parallel)
        others = others * real(&each < &axis ? each.full : ir::wide(each.size));
    }
    const Expr wanted = points_at_run_time(costs, all) / others;
    // Evening the strips out must not make them shorter than that.
    const Expr span = real(extent_of(axis));
    const Expr count = ir::combine(ir::Op::max, ir::convert(span / wanted, ir::Type::i64), ir::wide(1));
    return span / real(count) + real(ir::wide(1));
  }

  /// The host evaluates the `model` strategy, and evens the strips out. A loop whose runs overlap each other
  /// has no pipeline of its own to fill, and keeps the longest. That is not so if a run would be one strip
  /// whose loads wait for a store.
  void size_at_run_time() {
    Axis& axis = *shapes_.length;
    // A buffer has no words if all strips of the planned length stay in the SRF. Those of another might not.
    const auto rests_on_length = [&](const plan::Buffer& buffer) {
      return ir::depends_on(model_.program, buffer.words, axis.full.variable());
    };
    if (std::ranges::any_of(loop_.buffers, rests_on_length)) return;
    axis.run_time_size = shapes_.length_that_fills();
    const auto wide = [](std::int64_t value) { return ir::integer(value, ir::Type::i64); };
    const auto real = [](const Expr& value) { return ir::convert(value, ir::Type::f64); };
    Expr size = axis.run_time_size;
    axis.fills_its_room = ir::combine(ir::Op::greater, axis.number, wide(1));
    const auto waits = [](const plan::Transfer* each) { return !each->is_store && !each->conflicts.empty(); };
    if (!loop_.coverage || loop_.host_loops.empty() ||
        (axis.likely_extent <= axis.size && std::ranges::any_of(loop_.transfers(), waits))) {
      const StripCosts costs = costs_along(axis, loop_, model_);
      // Afterwards the bounds may have changed, but the strips tell the extents nearly.
      const Expr in_hindsight = best_length(costs, [](const Axis& each) { return each.full * each.number; });
      axis.fills_its_room = ir::combine(ir::Op::greater, in_hindsight, real(size + wide(axis.unit)));
      const Expr best = best_length(costs, [](const Axis& each) { return each.end - each.begin; });
      size = ir::convert(ir::apply(ir::Op::min, {real(size), best}), ir::Type::i64);
    }
    const Expr extent = axis.end - axis.begin;
    const Expr strips = ir::combine(ir::Op::max, (extent + size - wide(1)) / size, wide(1));
    const Expr even = ir::combine(ir::Op::max, (extent + strips - wide(1)) / strips, wide(axis.least));
    axis.run_time_size = ir::combine(
        ir::Op::min, (even + wide(axis.unit - 1)) / wide(axis.unit) * wide(axis.unit), axis.run_time_size);
  }

  plan::StripLoop& loop_;
  const Wishes& wishes_;
  std::optional<std::int64_t> points_;
  plan::Model& model_;
  Shapes shapes_;
  std::vector<std::int64_t> extents_;
  std::vector<Candidate> candidates_;  ///< The plainest first.
};

bool sketch(plan::StripLoop& loop, std::int64_t room, bool tries_single_buffers, const Wishes& wishes,
            plan::Model& model) {
  if (loop.time_tile) return plan::srf_words(loop, model.machine) <= room;
  std::vector<Axis> axes = loop.axes;
  std::vector<plan::Buffer> buffers = loop.buffers;
  if (Sizer(loop, room, wishes, model).sketch(tries_single_buffers)) return true;
  loop.axes = std::move(axes);  // and not the last sizes that did not fit
  loop.buffers = std::move(buffers);
  return false;
}

/// The best for the loop by itself. False if nothing fits.
bool resize(plan::StripLoop& loop, std::int64_t room, const plan::Region& region, const Wishes& wishes,
            plan::Model& model) {
  plan::StripLoop sized = loop;
  if (loop.time_tile || !Sizer(sized, room, wishes, model).choose(region)) return false;
  loop = std::move(sized);
  return true;
}

double cycles_of(plan::Region& region, plan::Model& model) {
  plan::place_loops(region, model.machine);
  plan::choose_registers(region, model.machine);
  return plan::forecast(region, region.statements, model).cycles;
}

/// If it is all that its host loop streams, its neighbours are its own runs, with which it has been priced.
bool has_neighbours(const plan::StripLoop& loop, const plan::Region& region) {
  return !loop.host_loops.empty() && std::ranges::any_of(region.loops, [&](const plan::StripLoop& other) {
    return !other.is_spare && other.source != loop.source &&
           std::ranges::count(other.host_loops, loop.host_loops.back()) > 0;
  });
}

/// A loop of few strips spends much of its time beside its neighbours, which shorter strips let start sooner
/// and leave more room. So each tries ever less of the SRF, on the whole region's timeline.
void shorten_for_neighbours(plan::Region& region, const Wishes& wishes, plan::Model& model) {
  const auto is_sized = [](const plan::StripLoop& each) { return !each.axes.empty() && !each.is_spare; };
  if (std::ranges::count_if(region.loops, is_sized) < 2) return;
  std::vector<std::pair<double, plan::StripLoop*>> short_loops;
  for (plan::StripLoop& loop : region.loops) {
    if (!is_sized(loop) || !has_neighbours(loop, region) || loop.limited_by == plan::SizeLimit::user)
      continue;
    const plan::Demand demand = plan::demand_of(loop, plan::likely_extents(loop), model);
    if (demand.strips <= thresholds::several_strips) short_loops.emplace_back(demand.cycles, &loop);
  }
  if (short_loops.empty() || model.allowance < 0) return;
  std::ranges::stable_sort(short_loops, std::greater{}, [](const auto& each) { return each.first; });
  short_loops.resize(std::min(short_loops.size(), thresholds::most_loops_resized));

  double fastest = cycles_of(region, model);
  model.log.candidate(region.statements.front().location,
                      "the region with each loop's own best strips, by the timeline", fastest);
  for (const auto& [cycles, loop] : short_loops) {
    plan::StripLoop best = *loop;
    double own = cycles;
    for (const ir::Stmt* host : loop->host_loops) own *= plan::likely_trips(*host);
    const double least_gain =
        std::min(thresholds::least_share_of_region * fastest, thresholds::least_share_of_loop * own);
    for (int misses = 0; misses < thresholds::most_resizing_misses && model.allowance >= 0;) {
      const std::int64_t words = plan::srf_words(*loop, model.machine);
      if (words == 0 || !resize(*loop, thresholds::next_sketched_strip.of(words), region, wishes, model))
        break;
      loop->limited_by = plan::SizeLimit::model;
      const double now = cycles_of(region, model);
      if (model.log.is_on())
        model.log.candidate(loop->source->location,
                            fmt::format("the region with strips of {} points here, by the timeline",
                                        plan::strip_points(*loop)),
                            now);
      if (now > fastest - least_gain) {
        ++misses;
        continue;
      }
      fastest = now;
      best = *loop;
    }
    *loop = std::move(best);
  }
}

}  // namespace

bool sketch_sizes(plan::StripLoop& loop, std::int64_t room, const Wishes& wishes, plan::Model& model) {
  return sketch(loop, room, false, wishes, model);
}

bool fit_sizes(plan::StripLoop& loop, std::int64_t room, const Wishes& wishes, plan::Model& model) {
  return sketch(loop, room, wishes.strategy == Strategy::optimal, wishes, model);
}

void choose_sizes(plan::Region& region, const Wishes& wishes, plan::Model& model) {
  for (plan::StripLoop& loop : region.loops) {
    if (!loop.axes.empty()) resize(loop, plan::room_for(loop, region, model.machine), region, wishes, model);
  }
  if (wishes.strategy == Strategy::optimal && !wishes.points) shorten_for_neighbours(region, wishes, model);
}

}  // namespace sf95c::strips
