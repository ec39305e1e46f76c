#pragma once

#include "core/ir/diagnostics.h"
#include "core/ir/program.h"

namespace sf95c::xform {

/// Gives a table of dynamic programming that is kept in two rows a row for each step, a block of steps at a
/// time, so that it can run as a wavefront. The copy may stand first or last in the step.
///
///     do j = 1, m                            do j = 1, m
///       new(0) = j                             t(0,j) = j
///       do i = 1, n                    =>      do i = 1, n
///         new(i) = f(new(i-1), old(i))           t(i,j) = f(t(i-1,j), t(i,j-1))
///       old = new
void expand_two_rows(ir::Program& program, ir::Diagnostics& remarks);

}  // namespace sf95c::xform
