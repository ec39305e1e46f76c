#pragma once

#include "driver/report/advice/estimate.h"
#include "driver/report/result.h"

namespace sf95c::report {

/// The few settings that promise the most by the run's counts, if that is well over `Advice::least_gain`.
Advice advise(const isa::Program& program, const Result& result, const Traffic& traffic, bool is_code_fixed,
              const Scheduler& schedule);

}  // namespace sf95c::report
