#pragma once

// The time of a strip loop in closed form. It is quick, so it weighs mappings and sifts sizes; the timeline
// then decides. docs/time-model.md has the formulas.

#include "backend/plan/plan.h"
#include "backend/time_model/model.h"

namespace sf95c::plan {

/// What all the strips of one run cost each resource, in cycles.
struct Demand {
  double strips = 0;
  double host = 0;
  double memory = 0;         ///< With all generators.
  double serial_memory = 0;  ///< With one.
  double clusters = 0;
  double cycles = 0;  ///< The run, with what overlaps.
};

/// Those of the axes, as far as they are known, and otherwise typical.
std::vector<std::int64_t> likely_extents(const StripLoop& loop);

/// Of a loop whose sizes are chosen, over so many iterations of each axis.
Demand demand_of(const StripLoop& loop, const std::vector<std::int64_t>& extents, Model& model);

/// The cycles of a run, with the microcode and the registers that later runs find in place, if there are no
/// later runs.
double streamed_cycles(const StripLoop& loop, const std::vector<std::int64_t>& extents, const Region& region,
                       Model& model);

/// Sending the microcode and the registers of a loop for the first time.
double first_run_cycles(const StripLoop& loop, Model& model);

}  // namespace sf95c::plan
