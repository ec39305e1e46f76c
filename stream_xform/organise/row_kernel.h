#pragma once

#include <optional>

#include "stream_xform/lower/swizzle.h"
#include "stream_xform/lower/work_list.h"

namespace sf95c::xform {

/// How the words of one access lie in its stream.
struct RowStream {
  bool is_one_for_each_row = false;  ///< The first word of a round, which all clusters need.
  int fields = 1;                    ///< Rounds for each round of iterations: those of a record.
  int pace = 1;           ///< Words from one iteration to the next, where the fields are dealt word by word.
  ir::Expr spare_rounds;  ///< After those of each row; absent if there are none.
  ir::Expr first_round;   ///< Those before it are passed over; absent if there are none.
  std::optional<int> ring;  ///< An output overwrites the inputs that have the same.
};

/// What `Node::access` is for a counter. Its `expr` is its first value in the strip, and its `slope`, or
/// without one its `offset`, its step.
enum class CounterRole { across, along, host };

struct RowTerms {
  ir::Expr width;  ///< If absent, the one row is as long as the first output stream, in whole rounds.
  ir::Expr rows;   ///< Absent if there is only ever one.
  std::vector<RowStream> streams;  ///< By access.
  int copies = 1;                  ///< Of the body in its loop, if there is no `width`.
};

/// The kernel for the stretch [begin, end) of the work: for each row, a loop across the clusters.
///
/// A load at an offset needs words of later rounds, so its stream is read ahead into a window, from which
/// swizzles take the words. The window runs on from row to row, through the spare rounds. No cluster is then
/// masked, since one that has no iteration of its own may hold a word for its neighbour. A negative offset
/// finds zeros before the stream's first word.
KernelDraft build_row_kernel(const LoopBody& body, const WorkList& work, int begin, int end,
                             const RowTerms& terms, const Machine& machine, Swizzles& swizzles);

}  // namespace sf95c::xform
