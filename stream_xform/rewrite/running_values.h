#pragma once

#include <set>

#include "core/ir/program.h"

namespace sf95c::xform {

/// Moves to the top of a loop's body the real scalars that pass from one iteration to the next without help
/// from its inner loops. Those read copies, which distribution can then make arrays. Gives the copies.
///
///     do j = 1, n                 do j = 1, n
///       do i = 1, m                 y0 = y
///         f(i,j) = g(i, y)          y = y + dy
///       y = y + dy                  do i = 1, m
///                                     f(i,j) = g(i, y0)
std::set<ir::VariableId> raise_running_values(const ir::Expr& counter, ir::Block& body, ir::Program& program);

}  // namespace sf95c::xform
