#pragma once

#include "driver/report/result.h"

namespace sf95c::report {

/// The loops that took any cycles, and those that their strips ran too. `regions` have the strips of the run,
/// and `result` has its regions and all its kernels. A program that marks no loops gives its regions instead.
std::vector<LoopResult> loops_of(const isa::Program& program, const std::vector<isa::Region>& regions,
                                 const Result& result);

/// As in "jacobi.f95:26", or with a fused neighbour "jacobi.f95:26+31".
std::string label_of(const LoopResult& loop);

/// The entry that has the loop's cycles.
const LoopResult& owner_of(const LoopResult& loop, const Result& result);

const char* where_it_runs(const LoopResult& loop);

}  // namespace sf95c::report
