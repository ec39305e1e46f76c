#pragma once

#include "core/ir/program.h"

namespace sf95c::xform {

/// A scalar to which every iteration of a loop that goes on adds one constant, and which nothing else
/// changes.
struct Stepper {
  ir::Expr index;
  std::int64_t step = 0;
};

std::vector<Stepper> steppers_in(const ir::Block& body, const ir::Program& program);

/// A loop that starts by comparing such a scalar with a bound becomes a DO, which a kernel can run:
///
///     do while (k <= n .and. a(k) > 0)          do t = k, n
///       ...                                       k = t; if (.not. a(k) > 0) exit
///       k = k + 1                                 ...; k = k + 1
void count_loops(ir::Program& program);

}  // namespace sf95c::xform
