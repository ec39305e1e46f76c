#pragma once

#include "stream_xform/rewrite/probe.h"
#include "stream_xform/rewrite/ragged_nest.h"

namespace sf95c::xform {

/// Something that differs from row to row, and has one place for all the entries of a row.
struct RowValue {
  ir::Expr source;           ///< A scalar or an element, as the row names it.
  ir::Expr scalar;           ///< A new one, which stands for it in the inner loop.
  bool is_assigned = false;  ///< It is an element that the inner loop accumulates.
};

/// Puts new scalars in the place of such values in a copy of the inner loop's body. Scalars that the body
/// assigns stay. `row_changes` are those of one row.
std::vector<RowValue> take_row_values(ir::Block& body, const RaggedNest& nest, const RaggedLoop& inner,
                                      const ir::Changes& row_changes, Probe& probe);

}  // namespace sf95c::xform
