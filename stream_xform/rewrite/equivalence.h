// Arrays that EQUIVALENCE or COMMON lays over each other are at a constant offset. A nest that uses several
// of them sees them as one vector, whose subscripts tell where they meet:
//
//     equivalence (x(2), y(1))
//     x(i) = 2 * y(i)             becomes      both(i - 1) = 2 * both(i)
#pragma once

#include "core/ir/program.h"

namespace sf95c::xform {

void join_equivalent_arrays(ir::Program& program);

}  // namespace sf95c::xform
