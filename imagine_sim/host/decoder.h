#pragma once

#include <vector>

#include "imagine_sim/host/batched_loop.h"
#include "imagine_sim/host/step.h"

namespace sf95c::sim {

struct DecodedProcedure {
  const isa::Procedure* source = nullptr;
  std::vector<Step> steps;  ///< One for each instruction, and one more that is never executed.

  std::vector<BatchedLoop> loops;

  /// A new activation's values below its registers: see `Registers`.
  std::vector<isa::Bits> constants;

  /// The procedure's own registers, and a last one that stands in for absent operands and results.
  int register_count = 0;
};

DecodedProcedure decode(const isa::Procedure& procedure, const Machine& machine, bool batches_loops);

}  // namespace sf95c::sim
