#pragma once

// A slice whose words are taken, or given, once each and in their order can stay in the SRF. The home of any
// other is the scratchpad.

#include "stream_xform/organise/slices.h"

namespace sf95c::xform {

/// The words that one statement outside the loops takes, or all of one loop's.
struct SliceRun {
  int loop = whole_body;
  std::int64_t start = 0;
  std::int64_t pace = 1;
  std::int64_t end = 0;
  std::set<std::int64_t> words;  ///< In the first iteration.
  int position = 0;              ///< Among the statements and the loops.
};

/// Where only the run knows the slice's size, all its loops count as having one large number of iterations.
/// The words before and after them are then still right.
struct SliceWalk {
  std::int64_t words = 0;
  std::vector<SliceRun> reads;
  std::vector<SliceRun> writes;
};

/// Of some reads and writes of the slice, in their order; nothing if they need the scratchpad. With
/// `has_contents`, the words that they do not write must be kept.
std::optional<SliceWalk> walk_in_order(const Slice& slice, const LoopBody& body,
                                       const std::vector<NodeId>& effects, bool has_contents);

/// Whether it could stay in the SRF, in one kernel or in one for each inner loop.
bool can_be_streamed(const Slice& slice, int number, const LoopBody& body);

/// The most words of the scratchpad that one inner loop needs, for the slices that cannot.
std::int64_t least_scratchpad_words(const LoopBody& body, const std::vector<Slice>& slices);

}  // namespace sf95c::xform
