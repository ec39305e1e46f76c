#pragma once

#include <vector>

#include "backend/kernel_sched/allocation.h"
#include "backend/kernel_sched/bounds.h"
#include "core/isa/microcode.h"

namespace sf95c::sched {

/// Joins the blocks' words, fills in the register numbers and describes the loops. Leaves the permutations.
isa::Microcode assemble(const Blocks& kernel, std::vector<BlockCode> codes, const LinkedRegisters& linked,
                        const Allocation& allocation, const KernelBounds& bounds);

}  // namespace sf95c::sched
