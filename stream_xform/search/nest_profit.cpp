#include "stream_xform/search/nest_profit.h"

#include <algorithm>
#include <cmath>

#include "backend/plan/thresholds.h"
#include "backend/time_model/region_time.h"
#include "backend/time_model/time_model.h"
#include "backend/time_model/trace.h"
#include "core/ir/conditions.h"
#include "stream_xform/fine/order.h"

namespace sf95c::xform {
namespace {

using ir::Expr;

using ir::wide;

Expr as_cycles(double cycles) {
  return ir::real(cycles, ir::Type::f64);
}

double cycles_of_block(ir::Statements block, const std::function<double(const ir::Stmt&)>& cycles_of,
                       const Machine& machine) {
  double cycles = 0;
  for (const ir::Stmt& stmt : block) {
    cycles += plan::host_cycles(stmt, machine) + (ir::is_loop(stmt) ? cycles_of(stmt) : 0);
    const auto* test = stmt.as<ir::If>();
    if (test == nullptr) continue;
    const double taken = cycles_of_block(test->then_body, cycles_of, machine);
    cycles += test->is_fallback || test->is_nearly_sure
                  ? taken
                  : (taken + cycles_of_block(test->else_body, cycles_of, machine)) / 2;
  }
  return cycles;
}

double host_cycles_with_inner_loops(const ir::Stmt& loop, const Context& context) {
  const auto of_inner = [&](const ir::Stmt& inner) {
    const auto* counted = inner.as<ir::Do>();
    const auto trips = counted != nullptr
                           ? ir::trip_count(counted->first, counted->last, counted->step).integer()
                           : std::nullopt;
    const bool is_endless = trips >= plan::thresholds::endless_iterations;
    return (is_endless ? plan::thresholds::iterations_before_exit
                       : static_cast<double>(trips.value_or(
                             counted != nullptr
                                 ? std::min(room_for_trips(inner, context.program), context.model.size)
                                 : context.model.size))) *
           host_cycles_with_inner_loops(inner, context);
  };
  return cycles_per_iteration(loop, of_inner, context.machine);
}

double host_cycles_per_point(const MappedNest& nest, const Context& context) {
  double cycles = 0;
  for (const dc::Part& part : nest.schedule.parts)
    cycles += host_cycles_with_inner_loops(*part.loops.back(), context);
  return cycles;
}

Expr points_in(const MappedNest& nest) {
  Expr points = ir::real(1, ir::Type::f64);
  for (const Expr& trips : nest.schedule.trips) points = points * trips;
  return points;
}

/// An edge is streamed so that its matrix can stay in the SRF, which takes loops that pay on all of it.
Expr points_behind_edge(const MappedNest& nest, const ir::Program& program) {
  for (const Site site : nest.schedule.sites()) {
    const dc::Access& access = nest.schedule.use(site).access;
    const ir::Dimension& row = program.variables[access.array].dimensions[0];
    if (access.moves_with(nest.schedule.depth() - 1))
      return points_in(nest) * (row.upper - row.lower + wide(1));
  }
  return points_in(nest);
}

/// What each further point adds to the cycles of the shortest run.
double streamed_cycles_per_point(const plan::StripLoop& loop, plan::Model& model) {
  const double least = plan::demand_of(loop, std::vector<std::int64_t>(loop.axes.size(), 1), model).cycles;
  std::vector<std::int64_t> extents;
  double points = 1;
  for (const plan::Axis& axis : loop.axes) {
    const std::int64_t longest = axis.freedom == plan::Axis::Freedom::whole
                                     ? axis.size
                                     : plan::thresholds::long_run * axis.likely_extent;
    extents.push_back(std::max<std::int64_t>(axis.extent.value_or(longest), 1));
    points *= static_cast<double>(extents.back());
  }
  return std::max(plan::demand_of(loop, extents, model).cycles - least, 0.0) / points;
}

/// The inner loops were priced at likely lengths. However short they are, a strip must start, and the slices
/// of constant size must move.
Expr has_enough_inside(const Choice& choice, double least, const Context& context) {
  const dc::Schedule& schedule = choice.nest.schedule;
  const Expr on_host = host_cycles_at_run_time(*schedule.parts.front().loops.back(),
                                               ir::Changes(context.program, schedule.statements),
                                               context.program, context.machine);
  if (on_host.is_constant()) return ir::integer(1);
  double words = 0;
  for (const plan::Transfer* each : choice.loops.front().transfers()) {
    if (each->dealing == isa::Dealing::by_record && each->stride.integer() != 0)
      words += static_cast<double>(each->record_words.integer().value_or(0));
  }
  const Expr gain = on_host - as_cycles(words / context.machine.peak_memory_words_per_cycle());
  return ir::combine(ir::Op::greater, gain * points_in(choice.nest), as_cycles(least));
}

/// The short rows of a wavefront make many strips.
Expr fewest_strips(const plan::StripLoop& loop) {
  Expr one = ir::real(1, ir::Type::f64);
  const plan::Axis& along = loop.axes.back();
  if (!along.longest) return one;
  const plan::Axis& across = loop.axes[loop.axes.size() - 2];
  return one * (round_up(across.end, across.size) / wide(across.size) *
                ((along.end + along.longest - wide(1)) / along.longest));
}

}  // namespace

double cycles_per_iteration(const ir::Stmt& loop, const std::function<double(const ir::Stmt&)>& cycles_of,
                            const Machine& machine) {
  return cycles_of_block(ir::body_of(loop), cycles_of, machine) + machine.host.cycles_per_operation;
}

Expr host_cycles_at_run_time(const ir::Stmt& loop, const ir::Changes& changes, const ir::Program& program,
                             const Machine& machine) {
  Expr cycles = as_cycles(0);
  const auto of_inner = [&](const ir::Stmt& inner) {
    const auto* counted = inner.as<ir::Do>();
    const Expr trips =
        counted != nullptr ? ir::trip_count(counted->first, counted->last, counted->step) : Expr{};
    const bool is_known = trips && changes.is_invariant(trips);
    const Expr each = host_cycles_at_run_time(inner, changes, program, machine);
    const Expr most = wide(plan::thresholds::endless_iterations);
    cycles = cycles + each * (is_known ? ir::select(ir::is_safe(trips, program), trips, most) : most);
    return 0.0;
  };
  const double own = cycles_per_iteration(loop, of_inner, machine);
  return cycles + as_cycles(own);
}

double cycles_on_host(const MappedNest& nest, const Context& context) {
  const Expr points = points_in(nest);
  return points.is_constant()
             ? isa::real_value(points.type(), points.bits()) * host_cycles_per_point(nest, context)
             : HUGE_VAL;
}

Expr has_shorter_time(const Choice& collapsed, const Choice& in_rows, const plan::Region& region,
                      plan::Model& model) {
  const auto cycles_of = [&](const Choice& choice) {
    const plan::StripLoop& loop = choice.loops.front();
    const dc::Schedule& schedule = choice.nest.schedule;
    Expr starts =
        as_cycles(plan::streamed_cycles(loop, std::vector<std::int64_t>(loop.axes.size(), 1), region, model));
    for (const int each : schedule.loops_with(Role::host)) starts = starts * schedule.trips[each];
    return starts + points_in(choice.nest) * as_cycles(streamed_cycles_per_point(loop, model));
  };
  return ir::both(
      ir::combine(ir::Op::less, cycles_of(collapsed) * as_cycles(plan::thresholds::price_of_indices),
                  cycles_of(in_rows)),
      ir::combine(ir::Op::less, points_in(in_rows.nest), as_cycles(most_indexed_points)));
}

Expr is_worthwhile(const Choice& choice, bool is_directed, const plan::Region& region, Context& context) {
  const MappedNest& nest = choice.nest;
  plan::Model& model = context.model;
  const bool is_edge = nest.form == MappedNest::Form::edge;
  if (is_directed && (is_edge || points_in(nest).is_constant())) return ir::integer(1);
  const plan::StripLoop& loop = choice.loops.front();
  double least = 0;
  for (const plan::StripLoop& piece : choice.loops)
    least += plan::streamed_cycles(piece, std::vector<std::int64_t>(piece.axes.size(), 1), region, model);
  const double on_host = host_cycles_per_point(nest, context);
  if (is_edge)
    return ir::combine(ir::Op::greater, points_behind_edge(nest, model.program), as_cycles(least / on_host));
  const Expr has_work =
      nest.has_all_inside() && !is_directed ? has_enough_inside(choice, least, context) : ir::integer(1);
  if (points_in(nest).is_constant())
    return choice.cycles < cycles_on_host(nest, context) ? has_work : ir::integer(0);

  const double gain = on_host - (is_directed ? 0 : streamed_cycles_per_point(loop, model));
  if (gain <= 0) return ir::integer(0);

  // Each iteration of the loops that the host runs takes a strip at least.
  Expr points = ir::real(1, ir::Type::f64);
  for (const int each : nest.schedule.loops_with(Role::strip)) points = points * nest.schedule.trips[each];
  return ir::both(ir::combine(ir::Op::greater, points.is_constant() ? points_in(nest) : points,
                              fewest_strips(loop) * as_cycles(least / gain)),
                  has_work);
}

}  // namespace sf95c::xform
