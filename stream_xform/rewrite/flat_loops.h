#pragma once

#include "stream_xform/rewrite/probe.h"
#include "stream_xform/rewrite/ragged_shape.h"

namespace sf95c::xform {

/// The nest as loops without inner ones. Each row part runs over the rows, and each inner loop over all the
/// entries. What a row hands to its entries or gets back lies in arrays that leave out the empty rows:
///
///     do i                           r = 0; s = 0
///       s = 0                        do p:  s = s + v(p + first(1))
///       do k = first(i), ...                if (ends_row(p)) then; sums(r) = s; r = r + 1; s = 0; end if
///         s = s + v(k)               r = 0
///       y(i) = s                     do i:  s = 0; if (length(i) > 0) then; s = sums(r); r = r + 1; end if
///                                           y(i) = s
///
/// `is_live` tells the scalars that are read after the nest. The order of the work must allow this, and the
/// clusters must be able to run the loops over the entries.
Result<ir::Block> flat_loops_of(const RaggedNest& nest, RaggedShape& shape,
                                const std::function<bool(ir::VariableId)>& is_live, Probe& probe,
                                ir::Procedure& procedure);

}  // namespace sf95c::xform
