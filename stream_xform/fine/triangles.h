#pragma once

#include <optional>

#include "stream_xform/context.h"

namespace sf95c::xform {

/// The loop of a section such as `a(j:n, j)` counts from 1, which makes a parallelogram of a triangle. This
/// lets it count the subscript of its first array instead. `changes` are those of the loops around it.
void count_subscripts(ir::Do& loop, const ir::Changes& changes, const ir::Program& program);

struct CountedNest {
  ir::Stmt nest;
  std::vector<ir::Expr> tests;  ///< Unless they hold, its loops have other trips than the source's.
};

/// The same nest, in which each loop whose step only the run knows counts its trips from 0. So does one with
/// a long step whose bounds move by too little to change its trips, as in `do i = j, n, 2 * m` for j up to m.
std::optional<CountedNest> count_trips(const ir::Stmt& outermost, const Context& context);

/// A rectangular nest that does the work of a perfect nest whose bounds move with its counters. A loop of
/// steady length counts from 0 instead. Any other runs through all that it ever does, under a test:
///
///     do j = 1, n                 do j = 1, n
///       do i = j, n                 do i = 1, n
///         a(i,j) = 0                  if (i >= j) a(i,j) = 0
///
/// Nothing if the nest is rectangular as it stands, if a bound is not affine, or if an inner counter is read
/// afterwards.
std::optional<ir::Stmt> make_rectangular(const ir::Stmt& outermost, const Context& context);

}  // namespace sf95c::xform
