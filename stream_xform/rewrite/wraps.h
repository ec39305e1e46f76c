// Subscripts that wrap round a periodic grid, as CSHIFT, MODULO and `if (next > n) next = 1` make them.
#pragma once

#include "core/ir/walk.h"

namespace sf95c::xform::stencil {

/// A subscript that follows a loop with a step of 1.
struct Walk {
  ir::VariableId array = ir::no_variable;
  std::size_t dimension = 0;
  ir::Expr start;  ///< What it would be in the first iteration, if it did not wrap.
  ir::Expr trips;
  bool wraps = false;

  ir::Do loop;  ///< Without its body.
  ir::Expr source;

  /// The test that it goes round the period that starts at `first`; 0 if that cannot be.
  ir::Expr goes_round(const ir::Expr& first) const;
};

struct Unwrapped {
  ir::Block step;  ///< Its subscripts and bounds read no integers that it defines, and go past the ends.
  std::vector<Walk> walks;

  bool has_wraps() const;
};

Unwrapped unwrap(const ir::Block& step, const ir::Program& program);

}  // namespace sf95c::xform::stencil
