#pragma once

#include <vector>

#include "backend/kernel_sched/placement.h"

namespace sf95c::sched {

/// Moves the nodes of a loop, one at a time, to free places where they keep fewer registers in use.
std::vector<Placement> tighten(const Problem& problem, int interval,
                               const std::vector<Placement>& placements);

}  // namespace sf95c::sched
