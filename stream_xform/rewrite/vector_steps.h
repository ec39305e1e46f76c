// The loops that take the pieces of a body through all iterations of an independent loop.
#pragma once

#include "dc_matrix/obstacle.h"
#include "stream_xform/rewrite/loop_pieces.h"
#include "stream_xform/rewrite/scratch_arrays.h"

namespace sf95c::xform {

/// A loop for the first piece, one for the step inside a loop that the host runs, and one for the last. The
/// scalars that pass between them get an element for each iteration. Before each step, the host finishes the
/// inner loops by itself unless `fewest_active` iterations are still in theirs.
///
/// The obstacle is a scalar that passes from one iteration to another, or out of the loop, in an order that
/// this changes.
dc::Result<ir::Block> in_vector_steps(const ir::Stmt& loop, ir::Location inner, const LoopPieces& pieces,
                                      const ir::Expr& fewest_active, ScratchArrays& arrays,
                                      const std::function<bool(ir::VariableId)>& is_read_later,
                                      ir::Program& program, ir::Procedure& procedure);

}  // namespace sf95c::xform
