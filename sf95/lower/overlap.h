#pragma once

#include "sf95/lower/value.h"

namespace sf95c::sf95 {

/// In which order some loops may run, if none is to read an element that an earlier iteration stored.
enum class Order { any, forward, backward, none };

struct Overlap {
  Order order = Order::any;
  ir::Expr condition =
      ir::integer(1);  ///< The order is safe if this holds: what may be another name for the array is not.
};

/// `counters` go from the innermost loop to the outermost. No two iterations store to the same element.
Overlap find_overlap(const ir::Program& program, const ir::Block& body, ir::VariableId stored,
                     const Exprs& counters, bool count_from_one);

}  // namespace sf95c::sf95
