#include "stream_xform/search/nest_profit.h"

#include <algorithm>
#include <cmath>

#include "backend/time_model/region_time.h"
#include "backend/time_model/time_model.h"

namespace sf95c::xform {
namespace {

using ir::Expr;

/// An axis without a bound is priced at so many times its likely extent, which takes several strips.
constexpr std::int64_t long_run = 8;

Expr as_cycles(double cycles) {
  return ir::real(cycles, ir::Type::f64);
}

double host_cycles_per_point(const Nest& nest, const Machine& machine) {
  double cycles = 0;
  for (const Member& member : nest.members)
    cycles += plan::host_cycles_per_trip(*member.source.back(), machine);
  return cycles;
}

Expr points_in(const Nest& nest) {
  Expr points = ir::real(1, ir::Type::f64);
  for (const Loop& loop : nest.loops) points = points * loop.trips;
  return points;
}

/// An edge is streamed so that its matrix can stay in the SRF, which takes loops that pay on all of it.
Expr points_behind_edge(const Nest& nest, const ir::Program& program) {
  for (const Member& member : nest.members) {
    for (const Form& form : member.forms) {
      const ir::Dimension& row = program.variables[form.array].dimensions[0];
      if (form.moves_with(nest.depth() - 1)) return points_in(nest) * (row.upper - row.lower + wide(1));
    }
  }
  return points_in(nest);
}

/// What each further point adds to the cycles of the shortest run.
double streamed_cycles_per_point(const plan::StripLoop& loop, plan::Model& model) {
  const double least = plan::demand_of(loop, std::vector<std::int64_t>(loop.axes.size(), 1), model).cycles;
  std::vector<std::int64_t> extents;
  double points = 1;
  for (const plan::Axis& axis : loop.axes) {
    const std::int64_t longest =
        axis.freedom == plan::Axis::Freedom::whole ? axis.size : long_run * axis.likely_extent;
    extents.push_back(std::max<std::int64_t>(axis.extent.value_or(longest), 1));
    points *= static_cast<double>(extents.back());
  }
  return std::max(plan::demand_of(loop, extents, model).cycles - least, 0.0) / points;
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

double cycles_on_host(const Nest& nest, const Machine& machine) {
  const Expr points = points_in(nest);
  return points.is_constant()
             ? isa::real_value(points.type(), points.bits()) * host_cycles_per_point(nest, machine)
             : HUGE_VAL;
}

Expr is_worthwhile(const Choice& choice, bool is_directed, const plan::Region& region, plan::Model& model) {
  const Nest& nest = choice.nest;
  if (is_directed && (nest.is_edge || points_in(nest).is_constant())) return ir::integer(1);
  const plan::StripLoop& loop = choice.loops.front();
  double least = 0;
  for (const plan::StripLoop& piece : choice.loops)
    least += plan::streamed_cycles(piece, std::vector<std::int64_t>(piece.axes.size(), 1), region, model);
  const double on_host = host_cycles_per_point(nest, model.machine);
  if (nest.is_edge)
    return ir::combine(ir::Op::greater, points_behind_edge(nest, model.program), as_cycles(least / on_host));
  if (points_in(nest).is_constant())
    return ir::integer(choice.cycles < cycles_on_host(nest, model.machine) ? 1 : 0);

  const double gain = on_host - (is_directed ? 0 : streamed_cycles_per_point(loop, model));
  if (gain <= 0) return ir::integer(0);

  // Each iteration of the loops that the host runs takes a strip at least.
  Expr points = ir::real(1, ir::Type::f64);
  for (const int each : choice.mapping.order) points = points * nest.loops[each].trips;
  return ir::combine(ir::Op::greater, points.is_constant() ? points_in(nest) : points,
                     fewest_strips(loop) * as_cycles(least / gain));
}

}  // namespace sf95c::xform
