#include "stream_xform/fine/edges.h"

#include <algorithm>

#include "core/ir/affine.h"

namespace sf95c::xform {
namespace {

/// Whether the array fits in the SRF, and a nest in the loop takes only a part of each row.
bool lies_in_rows(ir::VariableId array, const ir::Stmt& host_loop, const dc::Matrix& matrix,
                  Context& context) {
  const std::vector<ir::Dimension>& dimensions = context.program.variables[array].dimensions;
  if (dimensions.size() != 2 || !dimensions[1].upper || !context.passes.has(Pass::partial_reuse))
    return false;
  const auto most = [&](const ir::Expr& expr) {
    return context.assumptions.bound(ir::tidy(expr), host_loop);
  };
  const auto cuts_rows = [&](const dc::Reference& reference) {
    if (reference.element.variable() != array || std::ranges::count(reference.nest, &host_loop) == 0)
      return false;
    const auto bytes = most(dimensions[1].stride * (dimensions[1].upper - dimensions[1].lower));
    const ir::Expr low = dc::extreme(reference.element.operands()[0], reference.nest, -1);
    const ir::Expr high = dc::extreme(reference.element.operands()[0], reference.nest, 1);
    return bytes && *bytes < context.machine.srf.size && low && high &&
           most(high - low) >= context.machine.clusters.count &&
           most(high - low) < most(dimensions[0].upper - dimensions[0].lower);
  };
  return std::ranges::any_of(matrix.region.references, cuts_rows);
}

}  // namespace

bool should_keep_rows(const dc::Schedule& schedule, const dc::Matrix& matrix, Context& context) {
  return !schedule.host_loops.empty() && std::ranges::any_of(schedule.sites(), [&](Site site) {
    return lies_in_rows(schedule.use(site).access.array, *schedule.host_loops.front(), matrix, context);
  });
}

void widen_if_edge(MappedNest& nest, dc::Matrix& matrix, Context& context) {
  dc::Schedule& schedule = nest.schedule;
  if (schedule.depth() != 1 || schedule.host_loops.empty() || nest.form != MappedNest::Form::source ||
      !nest.body().is_regular())
    return;
  const ir::Changes& changes = matrix.dependences.changes_in(*schedule.host_loops.back());
  std::set<Site> on_edge;
  for (const Site site : schedule.sites()) {
    const dc::Use& use = schedule.use(site);
    const dc::Access& access = use.access;
    if (access.rank() == 2 && access.movers_of(0) == 0 && access.matrix(1, 0) == 1 &&
        changes.is_invariant(use.element.operands()[0]) &&
        lies_in_rows(access.array, *schedule.host_loops.back(), matrix, context)) {
      on_edge.insert(site);
    } else if (use.stores) {
      return;
    }
  }
  if (on_edge.empty()) return;

  dc::Part& part = schedule.parts.front();
  const ir::Expr counter =
      context.program.scalar(context.program.add({.name = "edge", .is_temporary = true}));
  const ir::Stmt& source = *part.loops.front();
  part.loops.push_back(
      &matrix.adopt({ir::Do{counter, ir::integer(0), ir::integer(0), ir::integer(1), ir::body_of(source)},
                     source.location}));
  const auto add_loop = [](dc::Coefficients& coefficients) {
    coefficients.conservativeResizeLike(dc::Coefficients::Zero(coefficients.rows(), 2));
  };
  add_loop(part.transform);
  part.trips.push_back(ir::wide(1));
  for (const Site site : schedule.sites()) {
    add_loop(schedule.use(site).access.matrix);
    if (on_edge.contains(site)) schedule.use(site).access.matrix(0, 1) = 1;
  }
  for (dc::Dependence& each : schedule.dependences) {
    if (each.distance) each.distance->push_back(0);
  }
  schedule.trips = part.trips;
  nest.form = MappedNest::Form::edge;
}

}  // namespace sf95c::xform
