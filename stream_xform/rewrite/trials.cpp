#include "stream_xform/rewrite/trials.h"

#include <algorithm>

#include "stream_xform/rewrite/replacement.h"

namespace sf95c::xform {

const Trial* trial_of(const ir::Stmt& stmt, const std::vector<Trial>& trials) {
  const auto* test = stmt.as<ir::If>();
  const auto trial =
      test != nullptr ? std::ranges::find(trials, test->condition.variable(), &Trial::marker) : trials.end();
  return trial != trials.end() ? &*trial : nullptr;
}

double cycles_per_trip(const ir::Block& block, bool only_added, Probe& probe) {
  double cycles = 0;
  for (const ir::Stmt& stmt : block) {
    if (const auto* test = stmt.as<ir::If>()) cycles += cycles_per_trip(test->then_body, only_added, probe);
    if (ir::is_loop(stmt) && (!only_added || stmt.is_added)) cycles += probe.cycles_per_trip(stmt);
  }
  return cycles;
}

void decide_trials(const std::vector<Trial>& trials, Probe& probe, ir::Diagnostics& remarks) {
  std::vector<ir::Block> bodies;
  for (const ir::Procedure& procedure : probe.program().procedures) {
    bodies.push_back(
        with_replacements(procedure.body, [&](ir::Statements rest) -> std::optional<Replacement> {
          const Trial* trial = trial_of(rest.front(), trials);
          if (trial == nullptr) return std::nullopt;
          const ir::If& forms = *rest.front().as<ir::If>();
          std::optional<ir::Block> winner = trial->decide(forms, probe);
          if (winner) remarks.add(trial->remark);
          return Replacement{std::move(winner).value_or(forms.else_body)};
        }));
  }
  for (std::size_t number = 0; number < bodies.size(); ++number)
    probe.program().procedures[number].body = std::move(bodies[number]);
}

}  // namespace sf95c::xform
