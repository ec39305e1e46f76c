#pragma once

#include "sf95/lower/unit.h"

namespace sf95c::sf95 {

/// Completes the variables of the unit's COMMON and EQUIVALENCE statements, and gives each its home. Those of
/// any units that agree in home, type and shape become one variable; those that otherwise overlap are
/// aliased.
void associate_storage(Unit& unit);

}  // namespace sf95c::sf95
