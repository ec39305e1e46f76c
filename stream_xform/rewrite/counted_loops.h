#pragma once

#include "core/ir/program.h"

namespace sf95c::xform {

/// A scalar to which every iteration of a loop that goes on adds one constant, and which nothing else
/// changes.
struct Stepper {
  ir::Expr index;
  std::int64_t step = 0;
  std::size_t position = 0;  ///< Of the statement that adds it.
};

std::vector<Stepper> steppers_in(const ir::Block& body, const ir::Program& program);

/// A loop that starts or ends by comparing such a scalar with a bound, and has no other exit, becomes a DO:
///
///     do while (k <= n)              first = k
///       a(k) = 0                     do k = first, n
///       k = k + 1                      a(k) = 0
///       b(k) = 1                       b(k+1) = 1
void count_loops(ir::Program& program);

}  // namespace sf95c::xform
