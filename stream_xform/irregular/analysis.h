#pragma once

#include "dc_matrix/dependence.h"
#include "stream_xform/body/reductions.h"
#include "stream_xform/body/table_sizes.h"
#include "stream_xform/context.h"

namespace sf95c::xform {

/// The body of an innermost DO, with a role for each scalar and a way for each access. Throws an `Obstacle`
/// if the clusters cannot run it.
LoopBody analyse_loop(const dc::Nest& nest, dc::Dependences& dependences,
                      const IsNeededAfter& is_needed_after, TableSizes& sizes, const Context& context);

/// Gives the loop what the scans, the divisions and the exit of its body need of the host, and what --check
/// must know.
void add_host_work(plan::StripLoop& loop, const LoopBody& body, const Context& context);

}  // namespace sf95c::xform
