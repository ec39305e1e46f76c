#pragma once

#include "sf95/lower/unit.h"

namespace sf95c::sf95 {

/// (/ ... /)
Value construct_array(Unit& unit, const syntax::Expr& constructor);

/// As in point(1.0, y = 2.0).
Value construct_record(Unit& unit, const Type& type, const syntax::Expr& call);

}  // namespace sf95c::sf95
