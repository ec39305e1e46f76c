#pragma once

// The way from a ring loop to the host, for one value of each step.
//
// The steps of a pass are all under way at once, so each has a slot of its own: the first word of a block of
// the SRF. A kernel fills it when the step's strips come past the point. At the end of the pass one transfer
// takes all slots to the log in memory, which the host reads when it runs the steps' scalar work.
//
// A slot lasts for the whole pass, so the kernels of a reduction carry its total there, from strip to strip.

#include "stream_xform/lower/rings/repeat_writer.h"
#include "stream_xform/lower/strips/stage_calls.h"

namespace sf95c::xform::stencil {

/// Adds a call that copies the word at a place in a ring to the slot of one of the pass's steps.
void copy_to_slot(int ring, const ir::Expr& word, ir::Type type, int slots, const ir::Expr& step,
                  StageCalls& calls, const Machine& machine);

/// Adds the stores of all slots, after the last kernels of a pass.
void add_log_stores(RepeatWriter& writer);

}  // namespace sf95c::xform::stencil
