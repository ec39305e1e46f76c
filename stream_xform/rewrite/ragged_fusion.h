// What the shapes of ragged nests allow to be fused, before flattening hides them.
#pragma once

#include "stream_xform/rewrite/ragged_nest.h"

namespace sf95c::xform {

/// Two neighbouring nests with the same rows and lengths as one, if the second needs nothing of the first's
/// later rows. `is_live` tells the scalars that are read after the second.
std::optional<RaggedNest> join_nests(const RaggedNest& first, const RaggedNest& second,
                                     const std::function<bool(ir::VariableId)>& is_live, ir::Program& program,
                                     dc::Solver& solver);

/// Joins neighbouring inner loops over the same entries, where the statements between them can make way.
/// Returns whether it has joined any.
bool fuse_inner_loops(RaggedNest& nest, const std::function<bool(ir::VariableId)>& is_live,
                      const ir::Program& program, dc::Solver& solver);

}  // namespace sf95c::xform
