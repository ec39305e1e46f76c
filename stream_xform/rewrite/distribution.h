#pragma once

#include "core/ir/program.h"
#include "core/machine/machine.h"
#include "stream_xform/passes.h"

namespace sf95c::xform {

/// Makes perfect nests, whose loops can then run in any legal order. A scalar that is set just before an
/// inner loop sinks into it; other statements beside an inner loop get copies of the loops around them; and a
/// scalar that an inner loop accumulates is expanded to an array:
///
///     do j                       do j:        t(j) = 0
///       t = 0                    do j; do i:  t(j) = t(j) + a(i,j)
///       do i: t = t + a(i,j)     do j:        y(j) = 2 * t(j)
///       y(j) = 2 * t
///
/// An innermost loop is cut between a recurrence and the other statements, and where one statement reads what
/// another wrote in an earlier iteration.
void distribute(ir::Program& program, const Machine& machine, Passes passes, bool strict_fp,
                ir::Diagnostics& remarks);

}  // namespace sf95c::xform
