#include "stream_xform/search/rings/ring_cover.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <utility>

#include "backend/plan/thresholds.h"
#include "backend/time_model/region_time.h"
#include "backend/time_model/time_model.h"
#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/quote.h"
#include "stream_xform/body/support.h"
#include "stream_xform/coarse/grid/phases.h"
#include "stream_xform/fine/roles.h"
#include "stream_xform/lower/kernel/kernel_writer.h"
#include "stream_xform/search/choice_notes.h"

namespace sf95c::xform::stencil {
namespace {

using ir::Expr;
using ir::Op;

double likely_cycles(const SizedLoop& tile) {
  return tile.loop.time_tile.value().likely_cycles;
}

class RingCoverMaker {
 public:
  RingCoverMaker(Stencil stencil, dc::Nest host_loops, const Rivals& rivals, TileRequest request,
                 Context& context, dc::Matrix& matrix)
      : host_loops_(std::move(host_loops)),
        rivals_(rivals),
        request_(request),
        context_(context),
        matrix_(matrix),
        source_(stencil.time_loop.source.front()),
        stencil_(std::move(stencil)) {}

  /// A sketch comes first, since to schedule the kernels takes far longer.
  Result<ReadyCover> run() {
    const double to_beat = cycles_to_beat();
    const Obstacle no_gain{"the time model finds it no faster that way"};
    const Result<Lowered> sketched = build(Effort::sketch);
    const Result<std::vector<SizedLoop>> sketches = sized(sketched);
    if (!sketches) return sketches.obstacle();
    log("sketch", sketches->front());
    if (!may_gain(sketches->front(), *sketched, to_beat)) return no_gain;

    // Without columns, a reduction can share the masks of the stores.
    stencil_.is_one_column =
        is_cut(sketches->front().sizes, stencil_.extents).integer() == 0 &&
        std::ranges::any_of(nest_.members, [](const Member& each) { return !each.body->reductions.empty(); });
    const Result<Lowered> lowered = build(Effort::schedule);
    Result<std::vector<SizedLoop>> candidates = sized(lowered);
    if (!candidates) return candidates.obstacle();
    for (SizedLoop& each : *candidates) {
      each.loop.time_tile.value().likely_cycles = traced_on(each.likely_extents, each, *lowered);
      log("schedule", each);
    }
    SizedLoop& best = *std::ranges::min_element(*candidates, {}, likely_cycles);
    if (likely_cycles(best) >= to_beat) return no_gain;
    const Result<Expr> condition = condition_of(*lowered, best);
    if (!condition) return condition.obstacle();
    nest_.schedule = with_steps(best.sizes.depth);
    note_inexact_records(best.loop);
    return ReadyCover{cover_of(lowered->ring_layout, best, *condition), std::move(best.loop),
                      context_.schedule_texts ? to_string(nest_, lowered->homes, context_.program) : ""};
  }

 private:
  /// The arrays in which the host records what real reductions give.
  void note_inexact_records(plan::StripLoop& loop) const {
    bool has_reals = false;
    for (const Member& member : nest_.members) {
      for (const Reduction& each : member.body->reductions) {
        has_reals = has_reals || isa::is_real(each.home.type());
        if (rounds(each.op, each.home.type())) loop.time_tile.value().reorders_sums = true;
      }
    }
    ir::for_each_stmt(stencil_.time_loop.scalar_work, [&](const ir::Stmt& stmt) {
      const Expr target = ir::target_of(stmt);
      if (has_reals && target && target.is_element()) loop.inexact.push_back(target.variable());
    });
  }

  dc::Schedule with_steps(std::int64_t depth) const {
    dc::Schedule schedule = nest_.schedule;
    std::ranges::find(schedule.levels, Role::host, &dc::Level::role)->copies = static_cast<int>(depth);
    return schedule;
  }

  void log(std::string_view effort, const SizedLoop& tile) const {
    if (!context_.model.log.is_on()) return;
    const std::string what = fmt::format("{} {}, in strips of {}", effort,
                                         one_line(with_steps(tile.sizes.depth), context_.program),
                                         fmt::join(tile.loop.time_tile.value().shape, " x "));
    context_.model.log.candidate(source_.location, what, likely_cycles(tile));
  }

  double cycles_to_beat() const {
    if (request_.depth) return HUGE_VAL;
    const TimeLoop& time_loop = stencil_.time_loop;
    if (ir::is_optional(source_))
      return plan::thresholds::least_ring_gain * source_.as<ir::Do>()->optional_trips *
             plan::forecast(rivals_.best, ir::body_of(source_), context_.model).cycles;
    return (time_loop.is_single_step ? plan::thresholds::least_ring_gain_in_one_step
                                     : plan::thresholds::least_ring_gain) *
           plan::forecast(rivals_.best, time_loop.source, context_.model).cycles;
  }

  /// A part that is too large for one kernel may overwrite in one what the next needs. Its statements then go
  /// apart.
  Result<Lowered> build(Effort effort) {
    for (bool fuses = context_.passes.has(Pass::fusion);; fuses = false) {
      Result<MappedNest> nest = merge_over_hull(stencil_, host_loops_, fuses, context_.program);
      if (!nest) return nest.obstacle();
      nest_ = std::move(*nest);
      if (Refusal refusal = skew_by_steps(nest_.schedule, matrix_.dependences.solver())) return *refusal;
      Result<Lowered> lowered = lower(nest_, {effort}, matrix_, context_, swizzles_);
      if (lowered || !fuses) return lowered;
    }
  }

  Result<std::vector<SizedLoop>> sized(const Result<Lowered>& lowered) const {
    if (!lowered) return lowered.obstacle();
    return size_tiles(nest_, *lowered, request_, context_.model.values_at(source_, rivals_.best.procedure),
                      context_);
  }

  /// The plan that it has beaten was priced at likely sizes, and leaves smaller ones to the host.
  Expr beats_the_host(const SizedLoop& tile) const {
    const TimeLoop& time_loop = stencil_.time_loop;
    Expr on_host = ir::real(0, ir::Type::f64);
    for (const GridStatement& statement : time_loop.statements) {
      if (statement.loops.empty()) continue;
      Expr cycles =
          ir::real(plan::host_cycles_per_trip(*statement.loops.back(), context_.machine), ir::Type::f64);
      for (const ir::Stmt* each : statement.loops) {
        const ir::Do& loop = *each->as<ir::Do>();
        cycles = cycles * ir::tidy(statement.resolved((loop.last - loop.first) * loop.step) + wide(1));
      }
      on_host = on_host + cycles;
    }
    // However few the steps are, each transfer takes a descriptor and an address register too.
    const double start =
        plan::first_run_cycles(tile.loop, context_.model) +
        3 * static_cast<double>(tile.loop.transfers().size()) * context_.machine.host.cycles_per_instruction;
    return ir::combine(Op::greater, (on_host - tile.step_cycles) * time_loop.steps(),
                       ir::real(start, ir::Type::f64));
  }

  static Expr points_of(const ByAxis<Expr>& extents) {
    return ir::real(1, ir::Type::f64) * extents[x] * extents[y] * extents[z];
  }

  ByAxis<Expr> guessed_extents() const {
    const plan::Values& values = context_.model.values_at(source_, rivals_.best.procedure);
    ByAxis<Expr> extents = stencil_.extents;
    for (Expr& each : extents) each = wide(std::max<std::int64_t>(values.of(each).integer(), 1));
    return extents;
  }

  /// For the likely steps. Where the rings wrap round depends on their number, so an unknown one is sampled.
  double traced_on(const ByAxis<Expr>& extents, const SizedLoop& tile, const Lowered& lowered) const {
    const auto& shares = plan::thresholds::trips_below;
    const std::size_t samples = stencil_.time_loop.steps().is_constant() ? 1 : shares.size();
    double cycles = 0;
    std::int64_t all_steps = 0;
    for (std::size_t i = 0; i < samples; ++i) {
      const std::int64_t steps = std::llround(shares.at(i) * static_cast<double>(tile.likely_steps));
      cycles += plan::traced_cycles(loop_on(extents, steps, tile, lowered, context_.program), rivals_.best,
                                    context_.model);
      all_steps += steps;
    }
    return cycles * static_cast<double>(tile.likely_steps) / static_cast<double>(all_steps);
  }

  /// Where the host binds, the closed form may be far too high, so the timeline has the last word.
  bool may_gain(const SizedLoop& sketch, const Lowered& lowered, double to_beat) const {
    if (likely_cycles(sketch) < to_beat) return true;
    return likely_cycles(sketch) < plan::thresholds::ring_doubt * to_beat &&
           traced_on(sketch.likely_extents, sketch, lowered) < plan::thresholds::strip_doubt * to_beat;
  }

  /// Rings take many instructions for each slice and at each edge, so the spare may be the faster on a
  /// smaller grid than the likely one. An optional loop has none.
  Expr beats_the_spare(const Lowered& lowered, const SizedLoop& tile) const {
    const Expr points = points_of(stencil_.extents);
    if (points.is_constant() || request_.depth || ir::is_optional(source_)) return ir::integer(1);
    for (const double share : plan::thresholds::smaller_grids) {
      const std::int64_t size = std::llround(share * static_cast<double>(context_.model.size));
      if (size <= context_.assumptions.least()) break;
      const plan::AtSize smaller(context_.model, size);
      const ByAxis<Expr> extents = guessed_extents();
      if (traced_on(extents, tile, lowered) >
          plan::forecast(rivals_.spare, stencil_.time_loop.source, context_.model).cycles)
        return ir::combine(Op::greater, points, points_of(extents));
    }
    return ir::integer(1);
  }

  Result<Expr> condition_of(const Lowered& lowered, const SizedLoop& tile) const {
    std::vector<Expr> all = {nest_.condition};
    if (!stencil_.can_be_cut()) all.push_back(ir::logical_not(is_cut(tile.sizes, stencil_.extents)));
    all.push_back(lowered.condition);
    Expr condition = context_.assumptions.assume(ir::all_of(all), source_);
    if (!stencil_.time_loop.is_single_step)
      condition = both(condition, ir::combine(Op::greater, stencil_.time_loop.steps(), wide(1)));
    if (condition.integer() == 0) return Obstacle{"a nest would reach out of bounds, or has no iterations"};
    const Expr pays =
        request_.depth ? ir::integer(1) : context_.assumptions.assume(beats_the_host(tile), source_);
    if (pays.integer() == 0) return Obstacle{"the time model finds the host faster"};
    return ir::all_of(
        {condition, pays, context_.assumptions.assume(beats_the_spare(lowered, tile), source_)});
  }

  plan::Cover cover_of(const RingLayout& rings, const SizedLoop& tile, const Expr& condition) const {
    const TileSizes& sizes = tile.sizes;
    const TimeLoop& time_loop = stencil_.time_loop;
    const ir::Do& loop = time_loop.loop;
    ir::Program& program = context_.program;
    plan::Cover cover{.statements = time_loop.source, .condition = condition, .notes = notes_on(sizes)};
    ir::Builder before(program, cover.preparation, source_.location);
    ir::Builder after(program, cover.afterwards, source_.location);
    const auto if_it_holds = [&](const Expr& more, auto what) {
      before.add(ir::If{both(cover.condition, more), {{std::move(what), source_.location, true}}});
    };

    if (!time_loop.conditions_of_each_step.empty()) {
      const Expr holds = before.temporary("holds", ir::Type::i32);
      before.assign(holds, cover.condition);
      cover.condition = holds;
      ir::Do steps{loop.counter, loop.first, loop.last, loop.step};
      for (const Expr& each : time_loop.conditions_of_each_step)
        ir::Builder(program, steps.body, source_.location).assign(holds, both(holds, each));
      if_it_holds(ir::integer(1), std::move(steps));
    }
    const Expr needs_copies = sizes.has_copies ? is_cut(sizes, stencil_.extents) : ir::integer(0);
    const Expr needs_memory = rings.logs() > 0 ? ir::integer(1) : needs_copies;
    cover.afterwards.push_back(
        {ir::Do{loop.counter, loop.first, loop.last, loop.step, time_loop.scalar_work}, source_.location});
    if (needs_memory.integer() != 0) {
      const Expr& scratch = time_loop.scratch;
      const Expr bytes = time_loop.log_bytes + ir::select(needs_copies, rings.copy_bytes, wide(0));
      before.assign(scratch, wide(0));
      if_it_holds(needs_memory, ir::CallRoutine{isa::Routine::try_allocate, {bytes}, scratch});
      cover.condition = both(cover.condition, ir::select(needs_memory, is_not_zero(scratch), ir::integer(1)));
      after.add(ir::CallRoutine{isa::Routine::release, {scratch}});
    }
    return cover;
  }

  std::vector<std::string> notes_on(const TileSizes& sizes) const {
    std::vector<std::string> notes = {
        stencil_.time_loop.is_single_step
            ? "nests of different extents share one pass, over their hull"
            : fmt::format("it is tiled in time: a strip takes up to {} steps while it is in the SRF",
                          sizes.depth)};
    const std::int64_t skew = nest_.schedule.lags.value().step;
    if (skew > 0 && !stencil_.time_loop.is_single_step) {
      notes.push_back(fmt::format("it is skewed: each step runs {} {}{} behind the one before", skew,
                                  stencil_.dimensions == 2 ? "row" : "plane", skew > 1 ? "s" : ""));
    }
    if (const Expr cut = is_cut(sizes, stencil_.extents); cut.integer() != 0 && stencil_.can_be_cut()) {
      const std::size_t count = stencil_.dimensions == std::ssize(axes) ? 2 : 1;
      notes.push_back(fmt::format("{} cut into tiles of at most {} points, which overlap{}",
                                  cut.is_constant() ? "the grid is" : "a large grid is",
                                  fmt::join(std::span(sizes.widest).first(count), " x "),
                                  sizes.has_copies ? "; passes then go to a copy in memory and back" : ""));
    }
    std::vector<std::string> samples;
    for (const GridStatement& each : stencil_.time_loop.statements) {
      if (each.log) samples.push_back(each.quote(each.body.accesses.front().element, context_.program));
      if (!each.body.reductions.empty())
        samples.push_back(fmt::format("the reduction at line {}", each.location.line));
    }
    if (!samples.empty())
      notes.push_back(fmt::format("each step logs {} for the host", fmt::join(samples, ", ")));
    std::set<std::string> unstored;
    for (const Field& field : stencil_.fields) {
      if (field.is_written && !field.is_stored)
        unstored.insert(ir::name_for_user(field.array(), context_.program));
    }
    if (!unstored.empty())
      notes.push_back(fmt::format("values of {} stay on the chip", fmt::join(unstored, ", ")));
    return notes;
  }

  dc::Nest host_loops_;
  Rivals rivals_;
  TileRequest request_;
  Context& context_;
  dc::Matrix& matrix_;
  const ir::Stmt& source_;
  Stencil stencil_;
  MappedNest nest_;  ///< The latest that has been lowered.
  Swizzles swizzles_;
};

}  // namespace

Refusal require_rings_allowed(const dc::Nest& host_loops, const Context& context) {
  if (Refusal refusal = host_directive(host_loops, context.program)) return refusal;
  for (const Pass needed : {Pass::tiling, Pass::sharing, Pass::swizzle}) {
    if (!context.passes.has(needed))
      return Obstacle{fmt::format("it needs the pass {}", pass_names()[static_cast<int>(needed)].name)};
  }
  return {};
}

Result<ReadyCover> cover_with_rings(Stencil stencil, const dc::Nest& host_loops, const TileRequest& request,
                                    const Rivals& rivals, Context& context, dc::Matrix& matrix) {
  return RingCoverMaker(std::move(stencil), host_loops, rivals, request, context, matrix).run();
}

}  // namespace sf95c::xform::stencil
