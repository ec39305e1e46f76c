// Arithmetic on bounds that MIN and MAX clamp.
#pragma once

#include "dc_matrix/region.h"

namespace sf95c::dc {

/// As `extreme`, but it also sees through MIN and MAX. No iteration passes the result, and none need reach
/// it.
ir::Expr furthest(const ir::Expr& value, const Nest& loops, int side);

/// A bound on `high - low`, if there is a constant one.
std::optional<std::int64_t> widest(const ir::Expr& low, const ir::Expr& high);

/// The sum, with the clamps still outermost, where the tests of dependence see them.
ir::Expr shifted(const ir::Expr& bound, const ir::Expr& distance);

}  // namespace sf95c::dc
