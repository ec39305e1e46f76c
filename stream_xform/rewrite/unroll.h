#pragma once

#include "core/ir/program.h"

namespace sf95c::xform {

/// Replaces each short innermost loop that lies in another by copies of its body, so that the loop around it
/// can run across the clusters. That is how the fields of a record and the taps of a filter become plain
/// references.
void unroll_short_loops(ir::Program& program, ir::Diagnostics& remarks);

}  // namespace sf95c::xform
