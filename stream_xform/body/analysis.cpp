#include "stream_xform/body/analysis.h"

#include <algorithm>
#include <array>

#include <utility>
#include "core/ir/conditions.h"
#include "stream_xform/body/indexed.h"
#include "stream_xform/body/scans.h"
#include "stream_xform/body/support.h"
#include "stream_xform/body/truth.h"

namespace sf95c::xform {

namespace {

/// A scalar that nothing reads after a loop need not keep its value once the exit has been taken. It would
/// reach only work that is masked. An element must, since a masked write stores its old value.
void unmask_dead_scalars(LoopBody& body) {
  if (std::ranges::count(body.loops, no_node, &InnerLoop::mask) == std::ssize(body.loops)) return;
  Dataflow& flow = body.flow;
  const std::vector<bool> live = body.live_nodes();
  std::set<NodeId> read_afterwards;
  for (NodeId id = 0; id < flow.size(); ++id) {
    if (live[id] && flow[id].kind == Node::Kind::result) read_afterwards.insert(flow[id].operands[0]);
  }
  for (const InnerLoop& loop : body.loops) {
    for (const NodeId id :
         loop.mask != no_node && live[loop.mask] ? loop.recurrences : std::vector<NodeId>{}) {
      if (!live[id] || flow[id].expr || id == loop.mask || id == loop.goes_on || read_afterwards.contains(id))
        continue;
      const NodeId stays = flow[loop.mask].operands[1];
      NodeId next = flow[id].operands[1];
      while (flow[next].is(ir::Op::select)) {
        const NodeId condition = flow[next].operands[0];
        const bool holds = implies(flow, stays, condition);
        if (!holds && !exclude_each_other(flow, stays, condition)) break;
        next = flow[next].operands[holds ? 1 : 2];
      }
      flow.edit(id).operands[1] = next;
    }
  }
}

}  // namespace

LoopBody analyse_body(const Context& context, const dc::Nest& loops, const ir::Changes& changes,
                      Conversion conversion, const IsNeededAfter& is_needed_after, TableSizes& sizes) {
  const ir::Stmt& loop = *loops.back();
  conversion.is_irregular = loops.size() == 1 && dc::is_innermost(loop) && conversion.sliced.empty() &&
                            std::ranges::any_of(std::array{Pass::scans, Pass::conditional_streams,
                                                           Pass::indexed_updates, Pass::searches},
                                                [&](Pass pass) { return context.passes.has(pass); });
  LoopBody body = convert_body(context, loops, changes, conversion);
  if (body.obstacle && std::exchange(conversion.indexes_memory, false)) {  // its tables may fit after all
    if (LoopBody other = convert_body(context, loops, changes, conversion); !other.obstacle)
      body = std::move(other);
  }
  const auto is_needed = [&](const ir::Expr& home) {
    return !body.privates.contains(home.variable()) && is_needed_after(home);
  };
  if (!body.obstacle && conversion.is_irregular) choose_indexed_ways(body, loop, is_needed, sizes, context);
  if (body.obstacle) return body;
  if (conversion.is_irregular) {
    find_scans(body, loop, is_needed, context);
  } else {
    find_reductions(body, context.program, is_needed);
  }
  if (!body.obstacle) unmask_dead_scalars(body);
  if (!body.obstacle && context.strict_fp) require_source_order(body, context.program);
  if (!body.obstacle) require_machine_support(body, context.program, context.machine);
  return body;
}

std::vector<ir::Expr> tests_of_arguments(const LoopBody& body, const std::vector<bool>& live,
                                         const ir::Program& program) {
  std::vector<ir::Expr> tests;
  for (NodeId id = 0; id < body.flow.size(); ++id) {
    if (live[id] && body.flow[id].is_invariant()) tests.push_back(ir::is_safe(body.flow[id].expr, program));
  }
  for (const InnerLoop& loop : body.loops) tests.push_back(ir::is_safe(loop.trips, program));
  for (const ir::Assign& each : body.last_values)
    tests.insert(tests.end(), {ir::is_safe(each.target, program), ir::is_safe(each.value, program)});
  for (const Reduction& each : body.reductions) {
    tests.push_back(ir::is_safe(each.home, program));
    if (each.initial_nan_wins) tests.push_back(ir::apply(ir::Op::equal, {each.home, each.home}));
  }
  return tests;
}

std::vector<ir::VariableId> inexact_results(const LoopBody& body) {
  std::vector<ir::VariableId> results;
  for (const Scalar& scalar : body.scalars) {
    const Node& scan = body.flow[scalar.initial];
    if (scan.kind != Node::Kind::scan || !rounds(scan.op, scan.type) ||
        body.reductions[scan.offset].keeps_order)
      continue;
    results.push_back(scalar.home.variable());
    const std::vector<bool> follows = body.flow.computed_from(scalar.initial);
    for (const BodyAccess& access : body.accesses) {
      if (access.stored != no_node && follows[access.stored]) results.push_back(access.element.variable());
    }
  }
  for (const BodyAccess& access : body.accesses) {
    if (access.way == BodyAccess::Way::private_tables && rounds(access.fold.op, access.element.type()))
      results.push_back(access.element.variable());
  }
  return results;
}

}  // namespace sf95c::xform
