#pragma once

#include "sf95/lower/code.h"

namespace sf95c::sf95 {

/// Old code jumps into loops and branches, which the IR does not allow. Each that is entered so becomes tests
/// and jumps in the block around it.
void flatten_entered_blocks(Code& code, ir::Block& body);

}  // namespace sf95c::sf95
