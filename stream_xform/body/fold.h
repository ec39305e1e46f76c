#pragma once

#include <optional>

#include "stream_xform/body/dataflow.h"

namespace sf95c::xform {

/// A value as a function of what it was before: (before `op` term), or just the term where `restart` holds.
/// With `copy` for `op`, it stays as it was unless it restarts.
struct Fold {
  ir::Op op = ir::Op::copy;
  NodeId term = no_node;     ///< Absent if it never changes.
  NodeId restart = no_node;  ///< Absent if it never does.
  bool initial_nan_wins =
      false;              ///< As in `if (x > top) top = x`, which `max` matches only if top is a number.
  bool regroups = false;  ///< The term gathers several of the source's.

  /// It is a real sum, and a sum of some of its terms may overflow although no sum in the source does.
  bool may_overflow = false;
};

/// Separates the accumulation from the term, if `after` is such a function of `before`:
///
///     if (c) s = s + a - b        s = s + select(c, a - b, -0.0)
std::optional<Fold> fold_of(Dataflow& flow, NodeId before, NodeId after);

/// Whether the result of a chain of them depends on their order.
constexpr bool rounds(ir::Op op, ir::Type type) {
  return isa::is_real(type) && (op == ir::Op::add || op == ir::Op::multiply);
}

/// The value that `op` leaves every other unchanged with, signed zeros included.
ir::Expr identity_of(ir::Op op, ir::Type type);

}  // namespace sf95c::xform
