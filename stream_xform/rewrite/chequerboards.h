// A red-black sweep whose rows start where a parity says becomes a rectangle under a test:
//
//     do j = 2, m                              do j = 2, m
//       do i = 2 + mod(j + c, 2), n, 2           do i = 2, n
//         ...                                      if (iand(i + j + c, 1) == 0) ...
//
// The clusters then compute twice as much, but whole rows move at once, and the nest can be tiled.
#pragma once

#include "core/ir/program.h"
#include "core/machine/machine.h"

namespace sf95c::xform {

void fill_in_chequerboards(ir::Program& program, const Machine& machine, bool strict_fp,
                           ir::Diagnostics& remarks);

}  // namespace sf95c::xform
