#pragma once

#include <span>

#include "stream_xform/fine/nest.h"

namespace sf95c::xform {

/// Merges parallel nests into the parts of one schedule, so that each strip runs them all. A load of what an
/// earlier part stored takes that value instead, from an iteration a constant distance away; a store that is
/// overwritten is dropped; and so is one that nothing outside reads, which contracts its array to a buffer in
/// the SRF:
///
///     next(i,j) = u(i-1,j) + u(i+1,j)          u(i,j) = u(i-1,j) + u(i+1,j), with the old u on the right
///     u(i,j) = next(i,j)
///
/// A part that leaves nothing behind may have more iterations than the others, and runs those that they need.
/// The nests are the `statements`, or stand in their loops, to whose iterations the `privates` then belong.
Result<MappedNest> fuse(std::span<const MappedNest> nests, ir::Statements statements,
                        const std::set<ir::VariableId>& privates, dc::Matrix& matrix, Context& context);

}  // namespace sf95c::xform
