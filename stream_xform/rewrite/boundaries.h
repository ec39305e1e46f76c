// What is different at the ends of a loop: tests of its counter, clamps, and subscripts that wrap round.
#pragma once

#include <optional>

#include "core/ir/walk.h"

namespace sf95c::xform {

/// A comparison, clamp or remainder that has a simpler form once so many iterations are peeled from the front
/// and the back.
struct Boundary {
  ir::Expr outcome;
  std::int64_t front = 0;
  std::int64_t back = 0;
};

/// Of a loop with a step of 1.
std::optional<Boundary> boundary_of(const ir::Expr& node, const ir::Do& loop);

/// Whether it can only be there to work out a subscript or a bound.
bool sets_only_integers(const ir::Stmt& stmt);

}  // namespace sf95c::xform
