#pragma once

// Tiles of a stream in the scratchpad, where a kernel can take their words again, or in another order.

#include "stream_xform/lower/swizzle.h"

namespace sf95c::xform {

/// Each cluster has `columns` runs of `depth` words, from `first_word`. A column has one word for each
/// iteration of the loop that the kernel runs in order.
struct ScratchTile {
  enum class Order {
    repeated,  ///< The stream has a word of each column in turn, and every register tile of a call takes all.
    dealt,     ///< The same, but each register tile takes one column.
    turned,    ///< The stream has rows, each dealt over the clusters; a row becomes one cluster's column.
  };
  Order order = Order::repeated;
  int first_word = 0;
  int columns = 1;
  int depth = 1;
  ir::Expr length;  ///< The words of a column that the present strip has.

  int word_of(int column) const { return first_word + column * depth; }
};

/// Copies the streams into the tile. A dealt one gets only so many of its columns.
void fill(const ScratchTile& tile, const std::vector<int>& streams, const ir::Expr& dealt_columns,
          KernelWriter& kernel, Steps& steps, Swizzles& swizzles);

/// Copies a turned tile out to the stream.
void drain(const ScratchTile& tile, int stream, KernelWriter& kernel, Steps& steps, Swizzles& swizzles);

}  // namespace sf95c::xform
