#include "stream_xform/rewrite/vector_price.h"

#include <algorithm>

#include "backend/plan/thresholds.h"
#include "core/ir/builder.h"
#include "core/ir/conditions.h"

namespace sf95c::xform {
namespace {

using ir::Block;
using ir::Expr;
using ir::Op;
using ir::Stmt;
namespace limits = plan::thresholds;

/// Of one iteration of the loops with that counter, and perhaps of those that stand in further loops.
double cycles_of_pieces(const Block& block, const Expr& counter, bool counts_steps, Probe& probe) {
  double cycles = 0;
  for (const Stmt& stmt : block) {
    if (const auto* test = stmt.as<ir::If>())
      cycles += cycles_of_pieces(test->then_body, counter, counts_steps, probe);
    if (!ir::is_loop(stmt)) continue;
    if (ir::target_of(stmt) == counter) {
      cycles += probe.cycles_per_trip(stmt);
    } else if (counts_steps) {
      dc::Matrix matrix(probe.program(), dc::region_of(probe.program(), {&stmt, 1}), probe.solver());
      cycles += probe.likely_trips(stmt, matrix) * cycles_of_pieces(ir::body_of(stmt), counter, true, probe);
    }
  }
  return cycles;
}

}  // namespace

std::optional<Block> VectorPrice::operator()(const ir::If& forms, Probe& probe) const {
  double step = 0;
  ir::for_each_stmt(forms.then_body, [&](const Stmt& each) {
    if (step == 0 && ir::is_loop(each) && each.location == inner && ir::target_of(each) != header.counter)
      step = cycles_of_pieces(ir::body_of(each), header.counter, true, probe);
  });
  const double ends = cycles_of_pieces(forms.then_body, header.counter, false, probe);
  const double start = limits::instructions_for_a_vector_step * probe.machine().host.cycles_per_instruction;
  // Steps in which too many iterations would idle are left to the host, so only the others are priced.
  if ((ends + cycles / cycles_per_step * step) * limits::least_gain_by_vectors >
      std::min(cycles, cycles_whole))
    return std::nullopt;

  const Expr trips = ir::convert(ir::trip_count(header.first, header.last, header.step), ir::Type::f64);
  const auto in_steps = [&](double value) { return ir::real(value / cycles_per_step, ir::Type::f64); };
  const Expr fewest = trips * in_steps(step) + in_steps(start) + ir::real(1, ir::Type::f64);
  // The data may allow few steps, so the first must pay for the microcode of a loop that runs once.
  const Machine& machine = probe.machine();
  const double words =
      std::min<double>((ends + step) * machine.clusters.count, machine.microcontroller.store_instructions);
  const double microcode =
      runs_once ? words * machine.microcontroller.instruction_words * limits::cycles_for_a_microcode_word : 0;
  const Expr pays = ir::combine(Op::greater, trips, fewest + in_steps(start + microcode));
  const Expr runs = ir::all_of({condition, ir::logical_not(has_room), pays});
  if (runs.integer() == 0) return std::nullopt;
  Block vectors = forms.then_body;
  ir::Builder code(probe.program(), vectors, location);
  code.assign(fewest_active, fewest);
  std::rotate(vectors.begin(), vectors.end() - 1, vectors.end());
  return beside_the_source(runs, std::move(vectors), forms.else_body);
}

Block VectorPrice::beside_the_source(const Expr& runs, Block vectors, const Block& source) const {
  if (runs.is_constant() && !has_run) return vectors;
  const auto either = [&](const Expr& test, Block block) {
    const bool is_rare = has_room.is_constant();
    return Stmt{ir::If{test, std::move(block), source, is_rare && !streams_inside, is_rare && streams_inside},
                location, true};
  };
  if (!has_run) return {either(runs, std::move(vectors))};
  return {
      {ir::Assign{has_run, ir::integer(0)}, location, true},
      {ir::If{.condition = runs, .then_body = std::move(vectors), .is_nearly_sure = true}, location, true},
      either(has_run, {})};
}

}  // namespace sf95c::xform
