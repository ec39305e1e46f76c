// What is known of the elements of constant arrays.
#pragma once

#include "core/ir/program.h"

namespace sf95c::dc {

/// The value of such an element whose subscripts are constant; any other node as it is.
ir::Expr from_constant_table(const ir::Expr& node, const ir::Program& program);

/// The integer with the least that each of its terms from such a vector can add, or with `side` 1 the most.
ir::Expr over_constant_tables(const ir::Expr& value, int side, const ir::Program& program);

}  // namespace sf95c::dc
