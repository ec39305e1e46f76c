#pragma once

#include "core/ir/program.h"

namespace sf95c::xform {

/// The nests of a block of pivots that have no long loop are the host's, and the clusters wait for them. So
/// they are unrolled, and each element is read and written once. `body` is that of the loop over the blocks,
/// in which no counter is read after its loop.
ir::Block with_corners_in_scalars(const ir::Block& body, ir::Program& program);

}  // namespace sf95c::xform
