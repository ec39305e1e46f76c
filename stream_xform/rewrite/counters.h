#pragma once

#include "core/ir/program.h"

namespace sf95c::xform {

/// The passes take a counter to have one name, and put formulas in its place. So a loop gets a counter of its
/// own if its procedure may reach the variable in another way, as through a pointer p:
///
///     do k = 1, n          do k' = 1, n
///       y(k) = p             k = k'
///                            y(k') = p
///                          k = k'
void separate_counters(ir::Program& program);

}  // namespace sf95c::xform
