#include "stream_xform/lower/strips/host_work.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "backend/plan/thresholds.h"
#include "backend/time_model/region_time.h"
#include "core/ir/builder.h"
#include "core/ir/conditions.h"
#include "stream_xform/body/analysis.h"
#include "stream_xform/body/scans.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Op;

/// The host searches for as long as starting the strips would take, so that neither an early find nor a late
/// one costs much more than it must.
void add_stop(const LoopBody& body, ir::Builder& setup, StripBuilder& strips) {
  plan::StripLoop& loop = strips.loop;
  plan::Coverage& coverage = loop.coverage.value();
  const Machine& machine = strips.context.machine;
  const double start = static_cast<double>(plan::thresholds::instructions_to_start_a_search) *
                       machine.host.cycles_per_instruction;
  const auto head_start =
      std::llround(std::ceil(start / std::max(plan::host_cycles_per_trip(*loop.source, machine), 1.0)));
  if (const auto trips = coverage.trips.integer(); trips && *trips < 2 * head_start)
    return strips.refuse({fmt::format("it may end early, and has only {} iterations", *trips)});
  loop.axes.front().begin = coverage.begin = ir::combine(Op::max, coverage.begin, ir::wide(head_start));

  const Expr& key = body.reductions.back().home;
  const Expr none = identity_of(Op::min, key.type());
  setup.assign(key, none);
  const Expr counter = ir::convert(exit_key(key, *loop.source->as<ir::Do>()), ir::Type::i64);
  loop.stop = {static_cast<int>(body.reductions.size()) - 1, ir::combine(Op::not_equal, key, none),
               (counter - coverage.first) / coverage.step, plan::thresholds::growth_of_a_search};
  loop.notes.push_back(fmt::format(
      "it may end early, so the host takes the first {} iterations and the one that ends it", head_start));
}

}  // namespace

void add_host_work(const LoopBody& body, StripBuilder& strips) {
  plan::StripLoop& loop = strips.loop;
  ir::Program& program = strips.context.program;
  ir::Builder setup(program, loop.setup, loop.source->location);
  std::ranges::copy(body.notes, std::back_inserter(loop.notes));
  if (body.exit != no_node) add_stop(body, setup, strips);
  for (const Scalar& scalar : body.scalars) {
    if (!scalar.start || std::ranges::count(body.reductions, scalar.home, &Reduction::home) == 0) continue;
    const plan::Coverage& coverage = loop.coverage.value();
    const Expr start = ir::with_value(scalar.start, loop.source->as<ir::Do>()->counter,
                                      coverage.first + coverage.begin * coverage.step);
    setup.assign(scalar.home, setup.remember("start", start));
  }
  for (const Watch& each : body.watches) {
    setup.assign(each.home, ir::integer(0));
    ir::Block failure;
    ir::Builder fail(program, failure, each.location);
    fail.add(ir::CallRoutine{isa::Routine::fail, fail.text(each.message)});
    ir::Builder(program, loop.afterwards, each.location).add(ir::If{each.has_failed, std::move(failure)});
  }
  for (const ir::Assign& each : body.last_values)
    loop.afterwards.push_back({each, loop.source->location, true});
  std::ranges::copy(inexact_results(body), std::back_inserter(loop.inexact));
}

}  // namespace sf95c::xform
