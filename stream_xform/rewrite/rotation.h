#pragma once

#include <optional>

#include "core/ir/walk.h"

namespace sf95c::xform::stencil {

/// So many copies of a DO's body, the first for the counter as it is, without the assignments that bring
/// scalars back to where they were by then. Nothing unless that settles a subscript, an array or a test.
/// `before` are the statements that lead to the loop.
std::optional<ir::Block> without_rotation(const ir::Do& loop, int period, ir::Statements before,
                                          const ir::Program& program);

}  // namespace sf95c::xform::stencil
