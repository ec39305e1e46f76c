#pragma once

#include "stream_xform/lower/rings/ring_layout.h"
#include "stream_xform/lower/strips/stage_calls.h"

namespace sf95c::xform::stencil {

/// The buffers and steps of a schedule with lags, for any geometry. The axes are the passes, and the strips
/// of all columns in a row. A strip's instructions load the next strip, store the one before, and take its
/// own through each step of the pass.
void add_ring_steps(RingLayout& layout, StripBuilder& strips, StageCalls& calls, dc::Matrix& matrix);

}  // namespace sf95c::xform::stencil
