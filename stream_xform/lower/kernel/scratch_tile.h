#pragma once

// Tiles of a stream in the scratchpad, where a kernel can take their words again, or in another order.

#include "stream_xform/lower/kernel/swizzle.h"

namespace sf95c::xform {

/// Each cluster has `columns` runs of `depth` words, from `first_word`. A column has one word for each
/// iteration of the loop that the kernel runs in order.
struct ScratchTile {
  enum class Order {
    repeated,  ///< The stream has a word of each column in turn, and every register tile of a call takes all.
    dealt,     ///< The same, but each register tile takes one column.
    turned,    ///< The stream has rows, each dealt over the clusters; a row becomes one cluster's column.
    reversed,  ///< Each column has a stream of its own, which runs against the loop.
  };
  Order order = Order::repeated;
  int first_word = 0;
  int columns = 1;
  int fields = 1;  ///< So many columns share a stream.
  int depth = 1;
  ir::Expr length;         ///< The words of a column that the present strip has.
  ir::Expr dealt_columns;  ///< Those of a dealt one that it has.

  int word_of(int column) const { return first_word + column * depth; }
};

void fill(const ScratchTile& tile, const std::vector<isa::Bits>& streams, KernelWriter& kernel, Steps& steps,
          Swizzles& swizzles);

/// For a tile that is turned or reversed.
void drain(const ScratchTile& tile, const std::vector<isa::Bits>& streams, KernelWriter& kernel, Steps& steps,
           Swizzles& swizzles);

}  // namespace sf95c::xform
