// A matrix that can stay in the SRF through a host loop lies there in padded rows, if some nest takes only a
// part of each. The other nests of that loop must then take it by rows too.
#pragma once

#include "stream_xform/fine/nest.h"

namespace sf95c::xform {

/// Whether collapsing would make one long stream of such a matrix.
bool should_keep_rows(const dc::Schedule& schedule, const dc::Matrix& matrix, Context& context);

/// A loop along an edge of such a matrix, as `a(1,:) = a(n,:)`, would be strided. It gets an inner loop of
/// one iteration along the rows, and becomes an edge. Any other nest stays as it is.
void widen_if_edge(MappedNest& nest, dc::Matrix& matrix, Context& context);

}  // namespace sf95c::xform
