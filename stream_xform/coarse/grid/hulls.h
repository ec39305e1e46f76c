#pragma once

#include "stream_xform/coarse/grid/stencil.h"

namespace sf95c::xform::stencil {

/// Gives each field its hull, and the grid its extents.
///
/// A transfer puts the first element of a row into the first cluster, so a field that starts elsewhere than
/// its neighbours costs a swizzle at each use. Hulls therefore grow to lie in line, as far as the arrays
/// reach.
void find_hulls(Stencil& stencil, const ir::Program& program);

}  // namespace sf95c::xform::stencil
