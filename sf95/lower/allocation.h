#pragma once

#include "sf95/lower/unit.h"

namespace sf95c::sf95 {

/// ALLOCATE, DEALLOCATE or NULLIFY.
void lower_allocation(Unit& unit, const syntax::Allocation& statement);

}  // namespace sf95c::sf95
