#pragma once

#include "sf95/lower/unit.h"

namespace sf95c::sf95 {

/// Gives the unit the names that a USE statement brings.
void use_module(Unit& unit, const syntax::Use& use);

/// The unit's own symbol for a generic name, with the specific procedures that modules gave that name.
Symbol& own_generic(Unit& unit, const syntax::Expr& name);

}  // namespace sf95c::sf95
