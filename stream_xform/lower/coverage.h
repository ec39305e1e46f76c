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

/// The expression with `value`, which may read the scalar, in its place.
ir::Expr with_value(const ir::Expr& expr, const ir::Expr& scalar, const ir::Expr& value);

/// The same for the loop's counter.
ir::Expr at_counter(const ir::Expr& expr, const ir::Do& loop, const ir::Expr& value);

/// Bytes from the element of one iteration to that of the next, for an access that is not indexed.
ir::Expr byte_stride(const Access& access, const LoopBody& body, const ir::Expr& step,
                     const ir::Program& program);

}  // namespace sf95c::xform
