// Lets a time loop be tiled although its steps test for convergence, print or call. Stretches of steps run
// ahead of the host, as a counted loop that only computes:
//
//     do while (change > tolerance)          do
//       nests                                  save the grid
//       change = ...                           do s = 1, n                  ! tiled
//       print *, change                          nests; table(s) = ...; note the first s at which it would
//       end
//     end do                                   if there is one: restore the grid, and repeat up to it
//                                              do s = 1, n: change = table(s); print *, change
//                                              if it would end: one step of the source
//
// Where the counters alone tell which steps end the loop or need the grid, a stretch stops before those, and
// nothing is saved.
#pragma once

#include "core/ir/program.h"
#include "core/machine/machine.h"
#include "stream_xform/passes.h"

namespace sf95c::xform::stencil {

void run_steps_ahead(ir::Program& program, const Machine& machine, Passes passes, bool strict_fp,
                     ir::Diagnostics& remarks);

}  // namespace sf95c::xform::stencil
