#pragma once

// An image is a stretch of an array in the SRF, in the order of memory. It stands in for the memory: a stream
// that lies in it as its kernel expects is read or written in place, and any other is copied by a relay.

#include "kernel_reuse/candidate.h"

namespace sf95c::reuse {

/// An array of contiguous words, as rows along its first dimension. One that is flat has rows of one word.
struct Layout {
  ir::VariableId array = ir::no_variable;
  ir::Expr width = wide(1);
  ir::Expr pitch = wide(1);  ///< Words from one row to the next in the SRF: whole blocks, unless it is flat.
  ir::Expr rows;             ///< Of the whole array.
  ir::Expr is_contiguous;    ///< Unless this holds when the program runs, the others mean nothing.

  bool is_flat() const { return pitch.integer() == 1; }
};

/// Nothing unless the array may be contiguous, has one name, and its size can be told.
std::optional<Layout> layout_of(ir::VariableId array, bool has_rows, const ir::Program& program,
                                const Machine& machine);

/// Whether a transfer moves several rows, each padded as a kernel takes them.
bool is_rectangle(const plan::Transfer& transfer, const ir::Program& program);

/// Whether an image could stand in for the transfer's memory.
bool can_attach(const plan::Transfer& transfer, const plan::StripLoop& loop, const Layout& layout,
                const ir::Program& program);

struct Image {
  Layout layout;
  int resident = 0;
  ir::Expr first;          ///< The row of the array with which it starts.
  ir::Expr rows;           ///< How many it has.
  bool holds_all = false;  ///< Of what its transfers move.
  double likely_share = 1;
};

/// Makes the transfers of the array in the loop use the image, whenever `is_valid` holds. Throws
/// `sched::DoesNotFit` if a relay does not fit the machine.
void attach(const Image& image, const ir::Expr& is_valid, plan::StripLoop& loop, const plan::Region& region,
            xform::Context& context);

/// Adds a loop without axes that moves so many rows of the image from or to memory, and gives its `id`. They
/// start on a block.
int add_image_transfer(const Image& image, bool is_store, const ir::Expr& first_row, const ir::Expr& rows,
                       plan::Region& region, xform::Context& context);

/// A stream over words of a resident, for a kernel of the loop.
plan::Stream stream_in(int resident, const ir::Expr& offset, const ir::Expr& length, int level,
                       plan::StripLoop& loop);

}  // namespace sf95c::reuse
