// Edits of the order in which a schedule takes its iterations. Each multiplies the access matrices by
// another.
#pragma once

#include "stream_xform/fine/nest.h"

namespace sf95c::xform {

/// Makes one loop of a part run the other way.
void reverse(dc::Part& part, int loop);

/// Loop `from[n]` of the part becomes its loop `to[n]`.
void permute(dc::Part& part, const std::vector<int>& from, const std::vector<int>& to);

/// Records run forward in memory, so each loop that counts down is reversed if its order does not matter. Nor
/// does it for a short shift in place along the first two subscripts, whose stores can wait for the next
/// strip's loads.
void turn_forward(MappedNest& nest);

/// The same nest with one long loop in place of each two that walk contiguous memory; nothing if there are
/// none. The clusters work out the counters that the body reads.
std::optional<MappedNest> collapse(MappedNest nest, const Context& context);

/// Where only the run knows the rows' lengths, the clusters divide by them in reals, which is exact up to
/// here.
constexpr std::int64_t most_indexed_points = 1 << 21;

/// The same for all the loops that no dependence runs along, wherever their rows lie. A use that is not
/// contiguous gets a lattice. Nothing if none needs one.
std::optional<MappedNest> collapse_by_index(MappedNest nest, Context& context);

}  // namespace sf95c::xform
