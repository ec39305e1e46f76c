#pragma once

#include "core/ir/program.h"

namespace sf95c::xform {

/// Makes complex numbers and records plain to the other passes, which take all elements of an array to have
/// one type. A scalar one whose address is not needed becomes scalars, and an array of mixed records is seen
/// through one view for each type:
///
///     p(9, i) as f64, p(17, i) as i32   become   p%f64(2, i), p%i32(5, i)
void separate_parts(ir::Program& program, ir::Diagnostics& remarks);

}  // namespace sf95c::xform
