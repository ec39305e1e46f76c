// A strip of a wavefront is a parallelogram, which the address generators deal as one record for each
// cluster. Where it leaves the nest, its clusters run on into the rows beside their own, and store what they
// have loaded.
#pragma once

#include "stream_xform/lower/strips/strip_builder.h"
#include "stream_xform/organise/groups.h"

namespace sf95c::xform {

/// Whether the loops run down through memory. Records run up, so each then waits in the scratchpad.
bool runs_backward(const Groups& groups, const dc::Schedule& schedule);

/// The rows beside a cluster's own must belong to the array, and no two clusters of a strip may store one
/// word.
void require_plain_rows(const Groups& groups, StripBuilder& strips);

/// The iterations of the serial loop that some cluster has in the present strip.
struct Reach {
  ir::Expr first;
  ir::Expr count;
  std::int64_t halo = 0;  ///< At most so many more than the strip's length, in whole rounds.
};

Reach reach_of_strip(StripBuilder& strips);

/// For a group that the serial loop moves: one for each round, or for a table or a border just one.
std::vector<Rectangle> wavefront_rectangles(const Group& group, bool is_output, StripBuilder& strips);

}  // namespace sf95c::xform
