#pragma once

// The reuse graph has a vertex for each nest of a stretch, and an edge between two that is weighted by the
// words which both use.

#include "core/ir/diagnostics.h"
#include "core/ir/walk.h"

namespace sf95c::reuse {

/// Reorders the nests of each block, within their dependences, so that each is followed by the one with which
/// it shares most. It keeps the source's order unless neighbours then share more in all.
void order_kernels(ir::Program& program, ir::Diagnostics& remarks);

}  // namespace sf95c::reuse
