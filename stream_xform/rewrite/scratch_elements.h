// Scalar replacement of an element that an inner loop uses as a temporary.
#pragma once

#include "core/ir/program.h"

namespace sf95c::xform {

/// It becomes a scalar through the iteration around that loop, and is stored once, so that the loops can be
/// distributed and their iterations are independent.
///
///     do j                                  do j
///       do i: t(j) = ...; u(i,j) = t(j)       do i: s = ...; u(i,j) = s
///       t(j) = ...                            s = ...; t(j) = s
void replace_scratch_elements(ir::Program& program, ir::Diagnostics& remarks);

}  // namespace sf95c::xform
