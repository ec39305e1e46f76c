#pragma once

#include "ir/diagnostics.h"
#include "sf95/options.h"

namespace sf95c::sf95 {

/// What the program `cpp` makes of the file, in the traditional mode that gfortran uses, with its line
/// markers. Throws SourceError at `start` if it fails.
std::string preprocess(const std::string& path, const Options& options, ir::Location start);

}  // namespace sf95c::sf95
