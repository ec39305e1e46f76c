#pragma once

#include "backend/kernel_sched/blocks.h"
#include "core/machine/machine.h"

namespace sf95c::sched {

/// Puts the graph in single-assignment form. On the way it propagates copies, shares common subexpressions,
/// hoists invariants out of loops, drops dead code, and fuses multiplies with adds where the machine can.
Blocks select_instructions(const isa::KernelGraph& graph, const Machine& machine);

}  // namespace sf95c::sched
