// The one layout of buffers: how a group of references, or a slice, lies in the SRF, and which transfers move
// it.
//
// A stream has a word for each cluster in each round. The loop that tells those apart is the one across the
// clusters; or, for words that are broadcast, the jammed one. A second loop, or a record's fields, gives the
// sequence of rounds. If memory is contiguous along the first, each row is a record that is padded to rounds,
// and otherwise each cluster is dealt a record along the second.
#pragma once

#include "stream_xform/lower/kernel/stream_port.h"
#include "stream_xform/lower/strips/strip_builder.h"
#include "stream_xform/organise/groups.h"
#include "stream_xform/organise/slices.h"

namespace sf95c::xform {

/// A transfer that is no step yet.
struct Move {
  plan::Transfer transfer;
  std::vector<Site> sites;
};

struct Buffers {
  Port port;
  std::vector<plan::Stream> inputs;  ///< One, or one for each round of the jam.
  std::vector<plan::Stream> outputs;
  std::vector<Move> loads;
  std::vector<Move> stores;
  ir::Expr pitch;  ///< From one row to the next, in a kernel that runs through rounds.
};

/// One for each group.
std::vector<Buffers> lay_out(const Groups& groups, StripBuilder& strips);

/// Its input is what is loaded, and its output what is stored. Their port means nothing.
Buffers lay_out(const Slice& slice, StripBuilder& strips);

/// Of a stream that has so many words for each iteration of a stage, and passes from one kernel to the next.
Rectangle passing_rectangle(const Halo& halo, const Run& words, const StripBuilder& strips);

}  // namespace sf95c::xform
