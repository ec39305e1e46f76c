#include "stream_xform/irregular/analysis.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "backend/time_model/region_time.h"
#include "core/ir/builder.h"
#include "stream_xform/body/indexed.h"
#include "stream_xform/body/scans.h"
#include "stream_xform/direct/if_conversion.h"
#include "stream_xform/direct/legality.h"
#include "stream_xform/lower/coverage.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Op;

/// About as many stream instructions as the first strip of a search takes.
constexpr int instructions_to_start = 12;

/// A search then loads at most so many times the elements that it needed.
constexpr int growth_of_strips = 4;

/// The host searches for as long as starting the strips would take, so that neither an early find nor a late
/// one costs much more than it must.
void add_stop(plan::StripLoop& loop, ir::Builder& setup, const LoopBody& body, const Machine& machine) {
  plan::Coverage& coverage = loop.coverage.value();
  const double start = static_cast<double>(instructions_to_start) * machine.host.cycles_per_instruction;
  const auto head_start =
      std::llround(std::ceil(start / std::max(plan::host_cycles_per_trip(*loop.source, machine), 1.0)));
  if (coverage.trips.integer().value_or(2 * head_start) < 2 * head_start)
    throw Obstacle(fmt::format("it may end early, and has only {} iterations", *coverage.trips.integer()));
  coverage.begin = ir::combine(Op::max, coverage.begin, ir::integer(head_start, ir::Type::i64));

  const Expr& key = body.reductions.back().home;
  const Expr none = identity_of(Op::min, key.type());
  setup.assign(key, none);
  const Expr counter = ir::convert(exit_key(key, *loop.source->as<ir::Do>()), ir::Type::i64);
  loop.stop = {static_cast<int>(body.reductions.size()) - 1, ir::combine(Op::not_equal, key, none),
               (counter - coverage.first) / coverage.step, growth_of_strips};
  loop.notes.push_back(fmt::format(
      "it may end early, so the host takes the first {} iterations and the one that ends it", head_start));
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
    for (const Access& access : body.accesses) {
      if (access.stored != no_node && follows[access.stored]) results.push_back(access.element.variable());
    }
  }
  for (const Access& access : body.accesses) {
    if (access.way == Access::Way::private_tables && rounds(access.fold.op, access.element.type()))
      results.push_back(access.element.variable());
  }
  return results;
}

}  // namespace

LoopBody analyse_loop(const dc::Nest& nest, dc::Dependences& dependences,
                      const IsNeededAfter& is_needed_after, TableSizes& sizes, const Context& context) {
  const ir::Stmt& loop = *nest.back();
  const auto is_on = [&](Pass pass) { return context.passes.has(pass); };
  const bool is_irregular = std::ranges::any_of(
      std::array{Pass::scans, Pass::conditional_streams, Pass::indexed_updates, Pass::searches}, is_on);
  LoopBody body = is_irregular ? convert_irregular_body(context, loop, dependences.changes_in(loop))
                               : convert_body(context, {&loop}, dependences.changes_in(loop));
  if (is_irregular) {
    choose_indexed_ways(body, loop, is_needed_after, sizes, context);
    find_scans(body, loop, is_needed_after, context);
  } else {
    find_reductions(body, context.program, is_needed_after);
  }
  body.conditions.push_back(require_independence(body, nest, context.program, dependences));
  if (context.strict_fp) require_source_order(body, context.program);
  require_machine_support(body, context.program, context.machine);
  return body;
}

void add_host_work(plan::StripLoop& loop, const LoopBody& body, const Context& context) {
  ir::Builder setup(context.program, loop.setup, loop.source->location);
  loop.notes = body.notes;
  if (body.exit != no_node) add_stop(loop, setup, body, context.machine);
  const plan::Coverage& coverage = loop.coverage.value();
  for (const Scalar& scalar : body.scalars) {
    if (!scalar.start || std::ranges::count(body.reductions, scalar.home, &Reduction::home) == 0) continue;
    const Expr start =
        at_counter(scalar.start, *loop.source->as<ir::Do>(), coverage.first + coverage.begin * coverage.step);
    setup.assign(scalar.home, setup.remember("start", start));
  }
  for (const DivisionWatch& each : body.divisions) {
    setup.assign(each.home, ir::integer(0));
    ir::Block failure;
    ir::Builder fail(context.program, failure, each.location);
    fail.add(ir::CallRoutine{isa::Routine::fail,
                             fail.text("integer division by zero\ntest the divisor before dividing by it")});
    ir::Builder(context.program, loop.afterwards, each.location).add(ir::If{each.home, std::move(failure)});
  }
  loop.inexact = inexact_results(body);
}

}  // namespace sf95c::xform
