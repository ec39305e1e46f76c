#pragma once

#include "backend/plan/plan.h"
#include "backend/time_model/model.h"
#include "core/ir/diagnostics.h"

namespace sf95c::xform {

/// Sets the fewest iterations with which each strip loop beats the host, by the time model. A loop that can
/// never have so many goes back to the host, with a remark; the others test their trip count when they run.
void keep_short_loops_on_host(plan::Region& region, plan::Model& model, ir::Diagnostics& remarks);

}  // namespace sf95c::xform
