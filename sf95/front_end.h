#pragma once

#include <optional>
#include <vector>

#include "core/ir/diagnostics.h"
#include "core/ir/program.h"
#include "sf95/options.h"

namespace sf95c::sf95 {

/// Parses, checks and lowers the files of one program, and adds to the list those that they include. Gives
/// nothing if it has reported an error.
std::optional<ir::Program> translate(std::vector<ir::SourceFile>& files, ir::Diagnostics& diagnostics,
                                     const Options& options = {});

}  // namespace sf95c::sf95
