// The body of a loop, cut around one of the loops in it. A scalar remembers where control goes next.
#pragma once

#include <optional>

#include "core/ir/walk.h"

namespace sf95c::xform {

/// No jump leaves a piece.
struct LoopPieces {
  ir::Block before;
  ir::Block step;  ///< One iteration of the inner loop.
  ir::Block after;

  /// It is 0 while control is in the inner loop. Absent if every iteration runs that loop to the end of
  /// `common`.
  ir::Expr state;

  /// Where the inner loop has the same bounds in all iterations: those, with a new counter that `step` reads.
  std::optional<ir::Do> common;
};

/// `inner` stands in the body, perhaps under IFs, and has a constant step if it has a counter. Nothing if a
/// jump goes back to an earlier piece.
std::optional<LoopPieces> cut_around(const ir::Stmt& inner, const ir::Block& body, const ir::Changes& changes,
                                     ir::Program& program, ir::Procedure& procedure);

}  // namespace sf95c::xform
