#pragma once

#include "dc_matrix/integer_set.h"
#include "dc_matrix/region.h"

namespace sf95c::dc {

/// Where it holds, each iteration of the loop reads only elements of the array that it has written itself; 0
/// if there is no such test. isl decides that for affine bounds and subscripts. A write under an IF serves
/// only the reads in the same branch, unless both branches make it.
ir::Expr test_of_no_exposed_read(const ir::Program& program, ir::VariableId array, const ir::Stmt& loop,
                                 Solver& solver);

}  // namespace sf95c::dc
