#pragma once

#include "stream_xform/lower/rings/ring_layout.h"
#include "stream_xform/lower/strips/stages.h"

namespace sf95c::xform::stencil {

/// One part as a stage. Its kernels take so many words of each use's ring, from the slice at its entry of
/// `starts`.
StageSource build_ring_stage(int part, const std::vector<ir::Expr>& starts, const ir::Expr& words,
                             const RingLayout& layout, const StripBuilder& strips);

/// A stage that fills the first ring with zeros.
StageSource build_clearing_stage(const ir::Expr& words);

}  // namespace sf95c::xform::stencil
