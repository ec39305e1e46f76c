#pragma once

#include "core/ir/program.h"
#include "sf95/source/lines.h"

namespace sf95c::sf95 {

/// The `!$sf95` lines of a file. Each applies to the loops that start on the next line of code.
std::vector<ir::Directive> read_directives(const Lines& source, ir::Diagnostics& diagnostics);

/// Reports each directive whose statement did not turn out to be a loop.
void check_directives(const ir::Program& program, ir::Diagnostics& diagnostics);

}  // namespace sf95c::sf95
