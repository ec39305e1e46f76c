#pragma once

#include "core/isa/verifier/paths.h"

namespace sf95c::isa::verifier {

/// They need not be well formed.
using OtherKernels = std::vector<const Microcode*>;

/// Reads of registers that nothing has written, and values that are lost before anything reads them.
std::vector<Objection> check_lifetimes(const Microcode& microcode, const Paths& paths,
                                       const OtherKernels& others, const Machine& machine);

}  // namespace sf95c::isa::verifier
