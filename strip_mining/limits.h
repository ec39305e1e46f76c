#pragma once

#include "core/ir/diagnostics.h"
#include "strip_mining/sizes.h"

namespace sf95c::strips {

/// For the reports, once the sizes are final. The SRF stays a loop's limit only if more of it would lengthen
/// the strips. Notes the double buffers that it has cost, and warns of strips that are shorter than was asked
/// for.
void explain_sizes(plan::Region& region, const Wishes& wishes, plan::Model& model,
                   ir::Diagnostics& diagnostics);

}  // namespace sf95c::strips
