#pragma once

#include <stdexcept>
#include <string>

#include "core/ir/diagnostics.h"

namespace sf95c::report {

/// The message gives the cause, and a remedy on a second line.
struct NoResult : std::runtime_error {
  using runtime_error::runtime_error;
};

/// Two files of --json side by side: what differs in the machine and the options, and then the totals, the
/// causes and the loops, the largest change first. Throws `NoResult`.
std::string compare(const ir::SourceFile& first, const ir::SourceFile& second);

}  // namespace sf95c::report
