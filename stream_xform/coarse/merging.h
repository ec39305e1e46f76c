// Merges neighbouring columns under their common independent loops, so that one iteration takes its data
// through all of them.
#pragma once

#include "stream_xform/coarse/forms.h"

namespace sf95c::xform {

/// The outer loops that two statements have alike: perfectly nested, and with the same counters and bounds.
std::size_t common_depth(const ir::Stmt& a, const ir::Stmt& b);

/// The statements all have a common depth. Those loops that are independent in each become one stand-in,
/// around the rest of them all.
Result<IndependentLoops> merge_loops(ir::Statements statements, dc::Matrix& matrix, const Context& context);

}  // namespace sf95c::xform
