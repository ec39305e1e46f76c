#pragma once

#include <optional>

#include "backend/plan/plan.h"
#include "backend/time_model/model.h"

namespace sf95c::plan {

/// For all runs of the region, unless that would be a guess. A loop around kernels whose number of steps only
/// the run knows is followed at two lengths, which gives the price of a step.
std::optional<Prediction> predict(const Region& region, Model& model);

}  // namespace sf95c::plan
