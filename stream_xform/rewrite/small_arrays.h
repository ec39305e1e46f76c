#pragma once

#include "core/ir/program.h"

namespace sf95c::xform {

enum class Small {
  records,  ///< Only complex numbers and records that are scalars in the source.
  arrays,
};

/// Scalar replacement: each element of a small array becomes a scalar, if every subscript of it in the
/// program is constant. A vector that each iteration works in can then be private to it, or be reduced.
void replace_small_arrays(ir::Program& program, Small which, ir::Diagnostics& remarks);

}  // namespace sf95c::xform
