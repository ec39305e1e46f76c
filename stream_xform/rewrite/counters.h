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
///
/// So does a loop whose counter has 8 or 16 bits, since its number of trips may have more.
void separate_counters(ir::Program& program);

}  // namespace sf95c::xform
