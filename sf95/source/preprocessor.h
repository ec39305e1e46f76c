#pragma once

#include "core/ir/diagnostics.h"
#include "sf95/options.h"

namespace sf95c::sf95 {

/// How line markers name a source that is no regular file, and so cannot be read a second time.
constexpr std::string_view piped_source = "<stdin>";

/// What the program `cpp` makes of the file, in the traditional mode that gfortran uses, with its line
/// markers. Throws SourceError at `start` if it fails.
std::string preprocess(const ir::SourceFile& source, const Options& options, ir::Location start);

}  // namespace sf95c::sf95
