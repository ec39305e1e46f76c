// Fusion with shifts, and array contraction, inside one iteration of independent loops.
#pragma once

#include "stream_xform/coarse/forms.h"

namespace sf95c::xform {

/// A DO of a few iterations between constants.
bool is_over_fields(const ir::Stmt& stmt);

struct FusedInside {
  ir::Stmt stand_in;
  std::vector<ir::Expr> tests;  ///< That the lines are long enough, and lie within their arrays.
};

/// The inner loops become one, each as far behind the others as its dependences need, and the elements that
/// it has in hand become scalars. A work array then takes no room, and any other is read and written once, in
/// order. The turns at each end, with the statements that set boundaries, stand outside the loop.
///
///     do i = 1, n: w(i) = f(u(i,j))            w0 = f(u(1,j))
///     w(0) = w(1)                              u(1,j) = w0 - w0
///     do i = 1, n: u(i,j) = w(i) - w(i-1)      do t = 2, n
///                                                w1 = f(u(t,j)); u(t,j) = w1 - w0; w0 = w1
std::optional<FusedInside> with_inner_loops_fused(const IndependentLoops& source, const Context& context);

}  // namespace sf95c::xform
