#pragma once

#include <iosfwd>

#include "core/machine/machine.h"

namespace sf95c::validation {

/// Runs the micro-benchmarks through the simulator and prints each beside its published figure. Returns false
/// if a checked figure is off, or the DRAM broke a timing rule. Published figures are checked only on a
/// machine with the name or the values of the `imagine` preset.
bool validate(const Machine& machine, std::ostream& out);

}  // namespace sf95c::validation
