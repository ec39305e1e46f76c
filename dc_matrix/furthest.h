#pragma once

#include "dc_matrix/region.h"

namespace sf95c::dc {

/// As `extreme`, but it also sees through MIN and MAX. No iteration passes the result, and none need reach
/// it.
ir::Expr furthest(const ir::Expr& value, const Nest& loops, int side);

}  // namespace sf95c::dc
