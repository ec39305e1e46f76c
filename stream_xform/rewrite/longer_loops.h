#pragma once

#include "stream_xform/rewrite/periods.h"

namespace sf95c::xform::stencil {

/// The step, with each loop that goes round a period and stores taking so many iterations more at each end.
/// Those see the counter of their images, and add nothing to a reduction. Nothing if a scalar passes any
/// other value out of an iteration.
std::optional<ir::Block> with_longer_loops(const PeriodicStep& grid, std::int64_t more,
                                           const ir::Program& program);

}  // namespace sf95c::xform::stencil
