#pragma once

#include <string_view>

namespace sf95c::report {

/// The release, and the commit if the source is a git clone: "0.2.0+3ee6fb2".
std::string_view version();

}  // namespace sf95c::report
