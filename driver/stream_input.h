#pragma once

#include "core/ir/diagnostics.h"
#include "core/isa/program.h"
#include "core/machine/machine.h"

namespace sf95c::driver {

/// Reads a .stream file and makes it ready to run: plain kernels are scheduled for the machine, and scheduled
/// ones verified against it. Throws `Failure`.
isa::Program load_stream_program(const ir::SourceFile& source, const Machine& machine);

}  // namespace sf95c::driver
