#pragma once

#include "stream_xform/rewrite/probe.h"

namespace sf95c::xform {

/// Turns each ragged nest into flat loops, whose strips have the same length whatever the rows'. Its shape is
/// found when it is first needed, and kept through the loops around it that do not change it. The nest itself
/// remains, for the host to run if there are few entries.
void flatten_ragged_nests(Probe& probe, ir::Diagnostics& remarks);

}  // namespace sf95c::xform
