#pragma once

#include "backend/plan/plan.h"
#include "core/ir/diagnostics.h"

namespace sf95c::plan {

/// Says what each strip loop of the finished plan does, and which loops around them the host runs.
void describe(const Region& region, const ir::Program& program, ir::Diagnostics& remarks);

}  // namespace sf95c::plan
