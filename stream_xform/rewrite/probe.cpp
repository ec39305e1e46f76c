#include "stream_xform/rewrite/probe.h"

#include <cmath>

#include "core/ir/conditions.h"
#include "stream_xform/fine/roles.h"
#include "stream_xform/organise/slice_walk.h"
#include "stream_xform/search/options.h"

namespace sf95c::xform {
namespace {

/// Those of one tile, on their ways from and to the memory.
bool fit_in_srf(const std::vector<Slice>& slices, const Machine& machine) {
  std::int64_t words = 0;
  for (const Slice& each : slices) {
    const std::int64_t padded = each.most_words / each.fields * each.padded_rounds.value_or(each.fields);
    words += padded * ((each.is_loaded ? 1 : 0) + (each.is_stored ? 1 : 0));
  }
  return words * machine.clusters.count < machine.srf_words();
}

}  // namespace

std::optional<Obstacle> Probe::obstacle_to(const ir::Stmt& loop, const IsNeededAfter& is_needed_after) {
  dc::Matrix matrix(context_.program, dc::region_of(context_.program, {&loop, 1}), solver_);
  const Result<MappedNest> nest =
      schedule_directly({.source = {&loop, 1}, .is_needed_after = is_needed_after}, matrix, context_);
  if (!nest) return nest.obstacle();
  const LoopBody& body = nest->body();
  if (body.chains.empty()) return std::nullopt;
  return carried_value(body.scalars[body.chains.front().scalars.front()].home, program());
}

ir::Expr Probe::has_room_for(const IndependentLoops& outer, dc::Matrix& matrix, std::int64_t most_trips) {
  const std::int64_t room = context_.passes.has(Pass::scratchpad) ? machine().clusters.scratchpad_words : 0;
  ir::Expr has_room = ir::integer(0);
  for (const Result<MappedNest>& form : with_all_inside(outer, {}, matrix, context_)) {
    const auto is_long = [&](const InnerLoop& loop) { return loop.trips.integer() > most_trips; };
    if (!form || std::ranges::any_of(form->body().loops, is_long)) continue;
    const Demands none{Vector(form->schedule.depth()), Vector(form->schedule.depth())};
    for (const dc::Schedule& legal : propose_roles(*form, none, context_).legal) {
      if (form->body().effects.empty()) return ir::integer(1);
      if (legal.copies_of(legal.across()) > 1) continue;
      LoopBody body = form->body();
      const Result<Slices> found = find_slices(body, legal, form->form, matrix, context_);
      if (!found || least_scratchpad_words(body, found->slices) > room ||
          !fit_in_srf(found->slices, machine()))
        continue;
      std::vector<ir::Expr> tests;
      for (const Slice& slice : found->most_words ? found->slices : std::vector<Slice>{}) {
        tests.push_back(ir::is_safe(slice.words, program()));
        tests.push_back(ir::combine(ir::Op::less_equal, slice.words, ir::wide(slice.most_words)));
      }
      has_room = ir::select(has_room, ir::integer(1), ir::all_of(tests));
      break;
    }
  }
  return has_room;
}

std::optional<double> Probe::cycles_with_all_inside(const IndependentLoops& outer, dc::Matrix& matrix) {
  double points = 1;
  for (const ir::Stmt* loop : outer.loops) points *= likely_trips(*loop, matrix);
  Chooser chooser(matrix, context_);
  std::optional<double> least;
  for (const Result<MappedNest>& form : with_all_inside(outer, {}, matrix, context_)) {
    const Result<Sketches> sketches = form ? chooser.sketch(*form) : form.obstacle();
    if (sketches) least = std::min(least.value_or(HUGE_VAL), sketches->front().cycles / points);
  }
  return least;
}

double Probe::cycles_per_trip(const ir::Stmt& loop, bool may_be_whole) {
  dc::Matrix matrix(program(), dc::region_of(program(), {&loop, 1}), solver_);
  Analyses analyses(matrix, context_);
  Chooser chooser(matrix, context_);
  Options options(analyses, chooser);
  const bool is_barred =
      !may_be_whole && options.whole(loop) && options.whole(loop)->front().nest.has_all_inside();
  return (is_barred ? options.cycles_inside(loop) : options.cycles(loop)) / likely_trips(loop, matrix);
}

Result<Survey> Probe::survey(const ir::Stmt& time_loop) {
  dc::Matrix matrix(context_.program, dc::region_of(context_.program, {&time_loop, 1}), solver_);
  stencil::GridReader reader(matrix, context_);
  Result<stencil::TimeLoop> steps = reader.read_time_loop(time_loop);
  if (!steps) return steps.obstacle();
  const Result<stencil::Stencil> found = stencil::find_stencil(std::move(*steps), context_, solver_);
  if (!found) return found.obstacle();
  return Survey{found->fields, ir::all_of(found->time_loop.conditions)};
}

}  // namespace sf95c::xform
