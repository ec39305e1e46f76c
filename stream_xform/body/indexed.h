#pragma once

#include "stream_xform/body/reductions.h"
#include "stream_xform/body/table_sizes.h"
#include "stream_xform/context.h"

namespace sf95c::xform {

/// Chooses a way for each indexed access of a body from `convert_irregular_body`. Where it has none for an
/// update, it leaves a gather and a scatter, which the test of legality judges.
void choose_indexed_ways(LoopBody& body, const ir::Stmt& loop, const IsNeededAfter& is_needed_after,
                         TableSizes& sizes, const Context& context);

}  // namespace sf95c::xform
