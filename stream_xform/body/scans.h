#pragma once

#include "stream_xform/body/reductions.h"
#include "stream_xform/context.h"

namespace sf95c::xform {

/// As `find_reductions`, but a scalar that iterations read as it grows becomes a scan. So does an element
/// that each iteration leaves for the next, as in `a(i) = a(i-1) + b(i)`. One that is no fold becomes a
/// `ScalarChain`. A counter that only places the words of a filter needs none.
///
/// If the loop may end early, the last reduction is the least `exit_key` at which it may.
void find_scans(LoopBody& body, const ir::Stmt& loop, const IsNeededAfter& is_needed_after,
                const Context& context);

/// The counter, negated if it falls.
ir::Expr exit_key(const ir::Expr& counter, const ir::Do& loop);

}  // namespace sf95c::xform
