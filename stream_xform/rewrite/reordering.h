#pragma once

#include "core/ir/program.h"

namespace sf95c::xform {

/// Brings nests together for fusion. A scalar assignment moves up past the nests that it does not concern,
/// and a nest up to the last one of its shape with which it shares an array.
void reorder(ir::Program& program, ir::Diagnostics& remarks);

}  // namespace sf95c::xform
