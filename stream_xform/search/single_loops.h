#pragma once

#include "stream_xform/search/analyses.h"

namespace sf95c::xform {

/// Gives each innermost loop that no cover is sure to take the direct schedule, or a remark on why it stays
/// on the host. With no covers this is the baseline, `--direct`.
void stream_single_loops(plan::Region& region, Analyses& analyses);

}  // namespace sf95c::xform
