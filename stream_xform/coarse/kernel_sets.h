#pragma once

// A kernel set is neighbouring nests that share one strip loop, and pass their streams through the SRF.

#include "core/ir/walk.h"
#include "dc_matrix/sections.h"

namespace sf95c::xform {

/// The weight of an edge of the reuse graph. Each array counts once, for the largest part that both use.
double shared_words(const std::vector<dc::Section>& a, const std::vector<dc::Section>& b,
                    const ir::Program& program);

/// Whether the reuse graph of the nests is connected, so that they could be a kernel set.
bool are_connected(const ir::Program& program, ir::Statements nests);

}  // namespace sf95c::xform
