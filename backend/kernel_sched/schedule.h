#pragma once

#include <stdexcept>

#include "core/isa/kernel_graph.h"
#include "core/isa/microcode.h"
#include "core/machine/machine.h"

namespace sf95c::sched {

/// The kernel needs more of something than the machine has. The message names it, and its machine key.
struct DoesNotFit : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Selects instructions, modulo-schedules the innermost loops, routes every value and allocates the LRFs.
/// Values that the LRFs cannot hold are made again or spilled to scratchpad words from `free_scratchpad` up.
isa::Microcode schedule_kernel(const isa::KernelGraph& graph, const Machine& machine,
                               int free_scratchpad = 0);

}  // namespace sf95c::sched
