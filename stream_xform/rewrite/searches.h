#pragma once

#include "stream_xform/rewrite/probe.h"

namespace sf95c::xform {

/// Rewrites searches as the clusters need them, where that lets them be streamed:
///
/// - A DO WHILE that steps through an array gets a counter.
/// - What an exit does on its way out, such as printing, moves behind the loop.
/// - In `if (a(i) > a(best)) best = i`, a scalar keeps `a(best)`.
void prepare_searches(Probe& probe);

}  // namespace sf95c::xform
