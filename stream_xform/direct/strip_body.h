#pragma once

#include "backend/plan/plan.h"
#include "core/machine/machine.h"
#include "stream_xform/body/loop_body.h"
#include "stream_xform/context.h"

namespace sf95c::xform {

/// Fills in a strip loop whose source and coverage are set: a buffer and a transfer for each distinct
/// reference, and scheduled kernels between them. The body is one kernel if it can be. It is cut where a
/// gather or an update needs its indices, and wherever the stream buffers, microcontroller registers, LRFs or
/// control store run out, inside an expression if need be; values cross a cut in SRF buffers of their own.
///
/// Microcontroller registers are taken in turn from `next_register`, so that neighbouring loops keep theirs.
void build_strip_body(plan::StripLoop& loop, const LoopBody& body, Context& context, int& next_register);

}  // namespace sf95c::xform
