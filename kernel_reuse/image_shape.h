#pragma once

// How an array lies in the SRF when it is kept in the order of memory, and which transfers can use it there.

#include "backend/plan/plan.h"
#include "core/machine/machine.h"

namespace sf95c::reuse {

/// An array of contiguous words, as rows along its first dimension. One that is flat has rows of one word.
struct ImageShape {
  ir::VariableId array = ir::no_variable;
  ir::Expr width = ir::wide(1);
  ir::Expr pitch =
      ir::wide(1);         ///< Words from one row to the next in the SRF: whole blocks, unless it is flat.
  ir::Expr rows;           ///< Of the whole array.
  ir::Expr is_contiguous;  ///< Unless this holds when the program runs, the others mean nothing.

  bool is_flat() const { return pitch.integer() == 1; }
};

/// Nothing unless the array may be contiguous, has one name, and its size can be told.
std::optional<ImageShape> image_shape_of(ir::VariableId array, bool has_rows, const ir::Program& program,
                                         const Machine& machine);

/// Whether a transfer moves several rows, each padded as a kernel takes them.
bool is_rectangle(const plan::Transfer& transfer, const ir::Program& program);

/// Whether a run may go on from one row into the next.
bool spans_rows(const plan::Transfer& run, const plan::StripLoop& loop);

/// Whether an image could stand in for the transfer's memory.
bool can_attach(const plan::Transfer& transfer, const plan::StripLoop& loop, const ImageShape& layout,
                const ir::Program& program);

}  // namespace sf95c::reuse
