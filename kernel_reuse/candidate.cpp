#include "kernel_reuse/candidate.h"

#include "backend/plan/footprint.h"
#include "backend/time_model/region_time.h"
#include "backend/time_model/step_cost.h"
#include "backend/time_model/time_model.h"
#include "core/ir/edit.h"

namespace sf95c::reuse {

using ir::Expr;

double cycles_spent(const plan::Transfer& transfer, const plan::StripLoop& loop, ir::Statements scope,
                    plan::Model& model) {
  double visits = 1;
  for (const ir::Stmt* host : loop.host_loops) {
    if (ir::holds(scope, *host)) visits *= plan::likely_trips(*host);
  }
  std::vector<std::int64_t> lengths = plan::likely_extents(loop);
  for (int level = 0; level < loop.level_of(transfer); ++level) {
    const std::int64_t strips =
        std::max<std::int64_t>((lengths[level] + loop.axes[level].size - 1) / loop.axes[level].size, 1);
    lengths[level] /= strips;
    visits *= static_cast<double>(strips);
  }
  const auto [pattern, words] = plan::cost_of(
      transfer, [&](const Expr& expr) { return plan::evaluate(expr, loop, lengths); }, model.machine);
  return visits * (words / model.machine.peak_memory_words_per_cycle() +
                   model.memory.latency(pattern.is_store) + model.machine.host.cycles_per_instruction);
}

Expr new_flag(const char* name, ir::Program& program) {
  return program.scalar(program.add({.name = name, .is_temporary = true}));
}

ir::Stmt setting(const Expr& flag, int value) {
  return {ir::Assign{flag, ir::integer(value)}, {}, true};
}

}  // namespace sf95c::reuse
