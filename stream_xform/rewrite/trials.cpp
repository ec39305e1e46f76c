#include "stream_xform/rewrite/trials.h"

#include <algorithm>

#include "backend/plan/thresholds.h"
#include "stream_xform/rewrite/replacement.h"

namespace sf95c::xform {
namespace {

/// The sum over the outermost loops of the cycles of one iteration, where all goes as it is likely to.
double cycles_per_trip(const ir::Block& block, bool only_added, Probe& probe) {
  double cycles = 0;
  for (const ir::Stmt& stmt : block) {
    if (const auto* test = stmt.as<ir::If>()) cycles += cycles_per_trip(test->then_body, only_added, probe);
    if (!ir::is_loop(stmt) || (only_added && !stmt.is_added)) continue;
    dc::Matrix matrix(probe.program(), dc::region_of(probe.program(), {&stmt, 1}), probe.solver());
    cycles += probe.cycles_of(stmt, matrix) / probe.likely_trips(stmt, matrix);
  }
  return cycles;
}

}  // namespace

void decide_trials(const std::vector<Trial>& trials, Probe& probe, ir::Diagnostics& remarks) {
  std::vector<ir::Block> bodies;
  for (const ir::Procedure& procedure : probe.program().procedures) {
    bodies.push_back(
        with_replacements(procedure.body, [&](ir::Statements rest) -> std::optional<Replacement> {
          const auto* test = rest.front().as<ir::If>();
          const auto trial = test != nullptr
                                 ? std::ranges::find(trials, test->condition.variable(), &Trial::marker)
                                 : trials.end();
          if (trial == trials.end()) return std::nullopt;
          const double cycles = cycles_per_trip(test->then_body, true, probe) / trial->stride;
          if (cycles * plan::thresholds::least_gain_by_blocking >
              cycles_per_trip(test->else_body, false, probe))
            return Replacement{test->else_body};
          remarks.add(trial->remark);
          return Replacement{test->then_body};
        }));
  }
  for (std::size_t number = 0; number < bodies.size(); ++number)
    probe.program().procedures[number].body = std::move(bodies[number]);
}

}  // namespace sf95c::xform
