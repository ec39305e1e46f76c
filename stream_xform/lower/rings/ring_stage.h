#pragma once

#include "stream_xform/lower/rings/ring_layout.h"
#include "stream_xform/lower/strips/stages.h"

namespace sf95c::xform::stencil {

/// One part as a stage. Its kernels take so many words of each use's ring, from the slice at its entry of
/// `starts`, and carry its totals in the slots of that step of the pass.
StageSource build_ring_stage(int part, const std::vector<ir::Expr>& starts, const ir::Expr& words,
                             const ir::Expr& step, const RingLayout& layout, const StripBuilder& strips);

/// A stage that fills the start of a buffer with one value.
StageSource build_filling_stage(int buffer, const ir::Expr& words, const ir::Expr& value);

}  // namespace sf95c::xform::stencil
