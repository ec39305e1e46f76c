#pragma once

#include <string>

#include "imagine_sim/simulate.h"

namespace sf95c::driver {

/// Whether the program's counting program must be given the same input, files and clock readings again.
bool counting_replays(const isa::Program& program);

/// Runs the program's counting program, after a run of so many cycles that had this environment and standard
/// input. Throws `sim::RunError` if it fails, or does not end.
std::int64_t count_source_flops(const isa::Program& counting, const Machine& machine,
                                const sim::Environment& environment, const std::string& input, Cycles cycles);

}  // namespace sf95c::driver
