#pragma once

#include "core/ir/program.h"

namespace sf95c::xform {

/// Turns jumps into the statements that the other passes know. One that goes back makes a loop, one that
/// skips a loop makes an IF around it, and one to the next statement, as an inlined RETURN often is, is
/// dropped:
///
///     10 a(i) = 0                      do
///        i = i + 1                       a(i) = 0
///        if (i <= n) go to 10            i = i + 1
///                                        if (.not. i <= n) exit
void structure_jumps(ir::Program& program);

}  // namespace sf95c::xform
