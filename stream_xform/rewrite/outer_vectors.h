// Outer-loop vectorisation. A kernel cannot reach the memory, so a loop that follows indices through a large
// array, or scatters to one, cannot run inside a cluster. The host runs it instead, and takes all iterations
// of the independent loop around it through each step:
//
//     do i                          do i:  p(i) = head(i); s(i) = 0
//       p = head(i); s = 0          do while (enough p(i) are not 0)
//       do while (p /= 0)             do i:  if (p(i) /= 0) then; s(i) = s(i) + w(p(i)); p(i) = next(p(i))
//         s = s + w(p)              the host finishes the few that are left
//         p = next(p)               do i:  y(i) = s(i)
//       y(i) = s
#pragma once

#include "core/ir/program.h"
#include "core/machine/machine.h"
#include "stream_xform/passes.h"

namespace sf95c::xform {

void vectorise_outer_loops(ir::Program& program, const Machine& machine, Passes passes, bool strict_fp,
                           ir::Diagnostics& remarks);

}  // namespace sf95c::xform
