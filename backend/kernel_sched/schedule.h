#pragma once

#include <optional>
#include <string>

#include "core/isa/kernel_graph.h"
#include "core/isa/microcode.h"
#include "core/machine/machine.h"

namespace sf95c::sched {

struct Scheduled {
  std::optional<isa::Microcode> code;
  std::string misfit;  ///< If there is no code: what the machine has too little of, with its key.
  std::string lacks;   ///< That key, if a smaller kernel could do with what there is.
};

/// Selects instructions, modulo-schedules the innermost loops, routes every value and allocates the LRFs.
/// Values that the LRFs cannot hold are made again or spilled to scratchpad words from `free_scratchpad` up.
Scheduled schedule_kernel(const isa::KernelGraph& graph, const Machine& machine, int free_scratchpad = 0);

}  // namespace sf95c::sched
