#pragma once

// A rewrite that only serves streaming makes slower code for the host, and is made before any loop is
// planned.

#include "core/ir/walk.h"
#include "core/machine/machine.h"

namespace sf95c::xform {

/// False if the innermost loop stays on the host under any schedule of the statements around it: it has a
/// type or a function that the clusters lack, or a reduction that --strict-fp keeps in order.
bool may_stream(const ir::Stmt& loop, ir::Statements around, const ir::Program& program,
                const Machine& machine, bool strict_fp);

/// Roughly what the host saves on an iteration of each innermost loop among the statements, if they are
/// streamed with so many streams besides their references. It is negative if sending the instructions of the
/// longest strips takes longer than running their iterations, or if they cannot be streamed.
double saving_per_trip(ir::Statements statements, int more_streams, const ir::Program& program,
                       const Machine& machine, bool strict_fp);

}  // namespace sf95c::xform
