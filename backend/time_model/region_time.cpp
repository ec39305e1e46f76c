#include "backend/time_model/region_time.h"

#include <utility>

#include "backend/plan/register_choice.h"
#include "backend/plan/srf_allocation.h"
#include "backend/plan/stream_program/control.h"
#include "backend/plan/stream_program/strips.h"
#include "backend/time_model/interpreter.h"
#include "backend/time_model/time_model.h"

namespace sf95c::plan {
namespace {

using ir::Stmt;

double straight_cycles(ir::Statements statements, const Machine& machine) {
  double cycles = 0;
  for (const Stmt& stmt : statements) {
    cycles += host_cycles(stmt, machine);
    for (const ir::Block* branch : ir::blocks_of(stmt)) cycles += straight_cycles(*branch, machine) / 2;
  }
  return cycles;
}

/// Runs in a host loop overlap, so the one that counts has others on both sides. With few strips, it takes
/// several before every copy of a register has been written.
std::vector<double> weights_of_runs(const StripLoop& loop, Model& model) {
  if (loop.host_loops.empty() || loop.time_tile) return {1};
  if (demand_of(loop, likely_extents(loop), model).strips > 3) return {0, 1, 0};
  return {0, 0, 0, 0, 0.5, 0.5, 0};
}

}  // namespace

double host_cycles_per_trip(const Stmt& loop, const Machine& machine) {
  return straight_cycles(ir::body_of(loop), machine) + machine.host.cycles_per_operation;
}

double likely_trips(const Stmt& host_loop) {
  const auto* counted = host_loop.as<ir::Do>();
  const auto trips = counted != nullptr
                         ? ir::trip_count(counted->first, counted->last, counted->step).integer()
                         : std::nullopt;
  return static_cast<double>(trips.value_or(typical_steps));
}

Forecast forecast(const Region& region, ir::Statements statements, Model& model) {
  Trace trace(model, model.values_at(statements.front(), region.procedure));
  const std::int64_t effort = trace.values.effort();
  stream::Resources resources(region, model.program, model.machine);
  Interpreter(stream::lower_control(statements, resources), resources, trace).run();
  model.allowance -= trace.effort + trace.values.effort() - effort;
  return {trace.timeline.finish(), trace.memory_words};
}

double cycles_of_runs(const Region& region, const Values& start, double runs, Model& model) {
  Trace trace(model, start);
  stream::Resources resources(region, model.program, model.machine);
  Interpreter control(stream::lower_control(region.statements, resources), resources, trace);
  return trace.repeat(runs, [&] { control.run(); });
}

double traced_cycles(StripLoop loop, const Region& region, Model& model) {
  RegisterChooser(model.machine).choose(loop);
  place_buffers(loop, 0, model.machine);
  Trace trace(model, model.values_at(*loop.source, region.procedure));
  for (const Resident& resident : region.residents) trace.values.pass(resident.when_warm);
  if (loop.coverage) trace.values.pass(loop.coverage->bounds);

  Region alone{.residents = region.residents};
  const StripLoop& placed = alone.loops.emplace_back(std::move(loop));
  stream::Resources resources(alone, model.program, model.machine);
  Interpreter strips(stream::lower_strips(placed, resources), resources, trace);
  for (const double weight : weights_of_runs(placed, model)) {
    trace.timeline.weight = weight;
    for (const Stmt* host : placed.host_loops) {
      if (const auto* counted = host->as<ir::Do>()) trace.values.forget(counted->counter.variable());
    }
    strips.run();
  }
  return trace.timeline.finish();
}

}  // namespace sf95c::plan
