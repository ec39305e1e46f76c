#pragma once

// An image is a stretch of an array in the SRF, in the order of memory. It stands in for the memory: a stream
// that lies in it as its kernel expects is read or written in place, and any other is copied by a relay.

#include "kernel_reuse/candidate.h"

namespace sf95c::reuse {

struct Image {
  ImageShape layout;
  int resident = 0;
  ir::Expr first;          ///< The row of the array with which it starts.
  ir::Expr rows;           ///< How many it has.
  bool holds_all = false;  ///< Of what its transfers move.
  double likely_share = 1;
};

/// Makes the transfers of the array in the loop use the image, whenever `is_valid` holds. False if a relay
/// does not fit the machine; the loop is then of no use.
[[nodiscard]] bool attach(const Image& image, const ir::Expr& is_valid, plan::StripLoop& loop,
                          const plan::Region& region, xform::Context& context);

/// Adds a loop without axes that moves so many rows of the image from or to memory, and gives its `id`. They
/// start on a block.
int add_image_transfer(const Image& image, bool is_store, const ir::Expr& first_row, const ir::Expr& rows,
                       plan::Region& region, xform::Context& context);

/// A stream over words of a resident, for a kernel of the loop.
plan::Stream stream_in(int resident, const ir::Expr& offset, const ir::Expr& length, int level,
                       plan::StripLoop& loop);

}  // namespace sf95c::reuse
