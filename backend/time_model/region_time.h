#pragma once

// The time of whole regions: their host code and their strip loops, on one timeline.

#include <optional>

#include "backend/plan/plan.h"
#include "backend/time_model/model.h"

namespace sf95c::plan {

/// One iteration of a loop that has no inner loops, on the host. Each branch of an IF counts half.
double host_cycles_per_trip(const ir::Stmt& loop, const Machine& machine);

double likely_trips(const ir::Stmt& host_loop);

struct Forecast {
  double cycles = 0;
  double memory_words = 0;
};

/// One run of some of the region's outermost statements, whose loops have their places and registers.
Forecast forecast(const Region& region, ir::Statements statements, Model& model);

/// So many runs of a region, each from those values. The later ones find the microcode in place.
double cycles_of_runs(const Region& region, const Values& start, double runs, Model& model);

/// One run of a loop by itself, as it would be among others if it has host loops.
double traced_cycles(StripLoop loop, const Region& region, Model& model);

}  // namespace sf95c::plan
