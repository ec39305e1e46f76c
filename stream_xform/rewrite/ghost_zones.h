// Lets a time loop on a periodic grid be tiled. Its steps run on copies of the arrays that have a ghost zone
// at each end of a period: images of the points at the other end. No subscript then wraps, and no halo is
// copied. Each step spoils the outermost ghosts, so they are all filled again after a few:
//
//     do t = 1, steps                        padded(1:n) = u
//       u = u + c * cshift(u, 1)             do turn = 0, steps - 1, 8
//     end do                                   padded(-8:0) = padded(n-8:n); padded(n+1:n+9) = padded(1:9)
//                                              do t = 1, min(8, steps - turn)         ! tiled
//                                                padded(-7:n+8) = padded(-7:n+8) + c * padded(-6:n+9)
//                                            u = padded(1:n)
#pragma once

#include "core/ir/program.h"
#include "core/machine/machine.h"
#include "stream_xform/passes.h"

namespace sf95c::xform::stencil {

void add_ghost_zones(ir::Program& program, const Machine& machine, Passes passes, bool strict_fp,
                     ir::Diagnostics& remarks);

}  // namespace sf95c::xform::stencil
