#pragma once

// Operations that a kernel does as sequences of others.

#include "backend/plan/recipe.h"

namespace sf95c::xform {

/// `divide` or `remainder` of an integer by a constant, exactly and without the divider. Empty for 0 and the
/// most negative divisor.
plan::Recipe division_recipe(ir::Op op, const ir::Expr& divisor);

/// `exp`, `log`, `sin`, `cos`, `hypot` or `power`, within 2 ulp over the whole range. Empty for any other.
plan::Recipe function_recipe(ir::Op op, ir::Type type);

}  // namespace sf95c::xform
