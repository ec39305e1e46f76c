#pragma once

#include "backend/plan/plan.h"
#include "stream_xform/body/loop_body.h"

namespace sf95c::xform {

/// Decides, in code that the host runs before the loop, which iterations may be streamed.
///
/// Streams are loaded and invariants evaluated whether or not the source's IFs would reach them. So the
/// strips take only the iterations in which every stream is within its array, and none if an invariant would
/// fault. The host runs the others: rightly if an IF guards the access, as in `if (i > 1) b(i) = a(i-1)`, and
/// otherwise up to the error, which it reports.
plan::Coverage cover(const LoopBody& body, const ir::Stmt& loop, ir::Program& program);

}  // namespace sf95c::xform
