#pragma once

#include "backend/plan/plan.h"
#include "dc_matrix/dependence.h"

namespace sf95c::xform {

/// Tells each transfer of the region which others may touch the same memory, one of the two being a store.
/// All the rest may overlap in time.
void order_transfers(plan::Region& region, dc::Dependences& dependences);

}  // namespace sf95c::xform
