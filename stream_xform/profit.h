#pragma once

#include "ir/diagnostics.h"
#include "stream_plan/model.h"
#include "stream_plan/plan.h"

namespace sf95c::xform {

/// Sets the fewest iterations with which each strip loop beats the host, by the time model. A loop that can
/// never have so many goes back to the host, with a remark; the others test their trip count when they run.
void keep_short_loops_on_host(plan::Region& region, plan::Model& model, ir::Diagnostics& remarks);

}  // namespace sf95c::xform
