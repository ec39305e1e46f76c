#pragma once

#include "core/ir/program.h"

namespace sf95c::xform {

/// An integer that each iteration of a DO raises by the same amount, as in `ix = ix + incx`, is computed from
/// the loop's counter, and so is one that takes two values in turn, as in `side = 3 - side`. The loop then
/// carries nothing in it, and the host is charged as before.
void replace_induction_variables(ir::Program& program, ir::Diagnostics& remarks);

}  // namespace sf95c::xform
