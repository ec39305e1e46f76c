#pragma once

#include <optional>

#include "backend/plan/plan.h"
#include "core/ir/diagnostics.h"
#include "core/machine/machine.h"

namespace sf95c::strips {

/// Makes each direct loop's strips as long as fit in the SRF, or as near to `wanted` as they can be. A size
/// is a whole number of rounds of the clusters, or the loop's whole extent. A loop whose shortest strips do
/// not fit twice is not double-buffered; one whose strips do not fit at all goes back to the host, with a
/// warning.
void choose_longest_strips(plan::Region& region, const Machine& machine, std::optional<std::int64_t> wanted,
                           ir::Diagnostics& diagnostics);

}  // namespace sf95c::strips
