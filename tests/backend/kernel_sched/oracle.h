#pragma once

#include <string>

#include "core/isa/microcode.h"
#include "core/machine/machine.h"

namespace sf95c::sched::test {

/// Scratchpad words that test kernels may use. The scheduler may spill to the others.
constexpr int kernel_scratchpad = 32;

/// The verifier's first objection, if any.
std::string find_objection(const isa::KernelGraph& graph, const isa::Microcode& code, const Machine& machine);

/// Runs the graph on a plain interpreter and the microcode on the simulator's clusters, with the two trip
/// counts in registers 0 and 1. Gives the first word that differs, if any.
std::string find_difference(const isa::KernelGraph& graph, const isa::Microcode& code, const Machine& machine,
                            int elements, int trips);

}  // namespace sf95c::sched::test
