#pragma once

#include "core/ir/diagnostics.h"
#include "core/ir/program.h"
#include "core/machine/machine.h"

namespace sf95c::xform {

/// Computes a quotient, a root or a library function beforehand, as a table, where some loop around it does
/// not change it and the nest would otherwise wait for it.
///
///     do j ...                               do i ...
///       do i ...                       =>      t(i) = c / dx(i)
///         u(i,j) = c / dx(i) * v(i,j)        do j ... do i ...
///                                              u(i,j) = t(i) * v(i,j)
void tabulate_invariants(ir::Program& program, const Machine& machine, ir::Diagnostics& remarks);

}  // namespace sf95c::xform
