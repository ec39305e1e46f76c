#pragma once

#include "core/isa/verifier.h"

namespace sf95c::isa::verifier {

/// Executes the graph step by step and the microcode cycle by cycle, both symbolically, for several trip
/// counts, and objects to the first difference in what they give. The microcode must be free of conflicts.
std::vector<Objection> check_equivalence(const Microcode& microcode, const KernelGraph& graph,
                                         const Machine& machine);

}  // namespace sf95c::isa::verifier
