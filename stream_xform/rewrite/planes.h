#pragma once

#include "core/ir/program.h"

namespace sf95c::xform {

/// A register tile needs neighbouring elements side by side. So an array of complex numbers or records that a
/// product walks is laid out as one plane for each part, if nothing can see where its parts lie.
void lay_out_in_planes(ir::Program& program, ir::Diagnostics& remarks);

}  // namespace sf95c::xform
