#include "stream_xform/fine/edges.h"

#include <algorithm>

#include "core/ir/affine.h"

namespace sf95c::xform {
namespace {

/// Whether the matrix fits in the SRF, and a nest in the loop takes only a part of each row.
bool lies_in_rows(ir::VariableId array, const ir::Stmt& host_loop, Context& context) {
  const std::vector<ir::Dimension>& dimensions = context.program.variables[array].dimensions;
  if (dimensions.size() != 2 || !dimensions[1].upper || !context.passes.has(Pass::partial_reuse))
    return false;
  const auto most = [&](const ir::Expr& expr) {
    return context.assumptions.bound(ir::tidy(expr), host_loop);
  };
  const auto cuts_rows = [&](const dc::Reference& reference) {
    if (reference.element.variable() != array) return false;
    const auto bytes = most(dimensions[1].stride * (dimensions[1].upper - dimensions[1].lower));
    const ir::Expr low = dc::extreme(reference.element.operands()[0], reference.nest, -1);
    const ir::Expr high = dc::extreme(reference.element.operands()[0], reference.nest, 1);
    return bytes && *bytes < context.machine.srf.size && low && high &&
           most(high - low) >= context.machine.clusters.count &&
           most(high - low) < most(dimensions[0].upper - dimensions[0].lower);
  };
  return std::ranges::any_of(dc::region_of(context.program, {&host_loop, 1}).references, cuts_rows);
}

}  // namespace

bool should_keep_rows(const Nest& nest, Context& context) {
  return !nest.host_loops.empty() && std::ranges::any_of(nest.members, [&](const Member& member) {
    return std::ranges::any_of(member.forms, [&](const Form& form) {
      return lies_in_rows(form.array, *nest.host_loops.front(), context);
    });
  });
}

void widen_if_edge(Nest& nest, Context& context) {
  Member& member = nest.members.front();
  if (nest.depth() != 1 || nest.host_loops.empty() || member.stand_in) return;
  const ir::Changes changes(context.program, {nest.host_loops.back(), 1});
  std::vector<bool> on_edge;
  for (std::size_t access = 0; access < member.forms.size(); ++access) {
    const Form& form = member.forms[access];
    on_edge.push_back(form.matrix == std::vector<Vector>{{0}, {1}} &&
                      changes.is_invariant(member.body.accesses[access].element.operands()[0]) &&
                      lies_in_rows(form.array, *nest.host_loops.front(), context));
    if (member.is_kept[access] && !on_edge.back()) return;
  }
  if (std::ranges::count(on_edge, true) == 0) return;

  const ir::Expr counter =
      context.program.scalar(context.program.add({.name = "edge", .is_temporary = true}));
  const ir::Stmt& source = *member.source.front();
  member.stand_in = std::make_shared<ir::Stmt>(ir::Stmt{
      ir::Do{counter, ir::integer(0), ir::integer(0), ir::integer(1), ir::body_of(source)}, source.location});
  member.source.push_back(member.stand_in.get());
  member.loop_of_counter.push_back(1);
  member.loops.push_back(
      {.counter = counter, .first = ir::integer(0), .step = 1, .trips = ir::integer(1, ir::Type::i64)});
  for (std::size_t access = 0; access < member.forms.size(); ++access) {
    for (Vector& row : member.forms[access].matrix) row.push_back(0);
    if (on_edge[access]) member.forms[access].matrix.front().back() = 1;
  }
  for (Dependence& each : nest.dependences) each.distance.push_back(0);
  nest.loops = member.loops;
  nest.is_edge = true;
}

}  // namespace sf95c::xform
