#pragma once

#include "sf95/lower/unit.h"

namespace sf95c::sf95 {

/// `pointer` is whole. `lower` replaces the target's lower bounds, if it is not empty.
void assign_pointer(Unit& unit, const Value& pointer, const syntax::Expr& target, const Exprs& lower = {});

/// `symbol` is that which the left side starts with.
void lower_pointer_assignment(Unit& unit, const Symbol& symbol, const syntax::Assignment& assignment);

}  // namespace sf95c::sf95
