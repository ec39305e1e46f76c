#pragma once

// The schedule of a time tile.
//
// Along `z` it is skewed: each phase lags so many slices behind the loads that its inputs are ready, and
// nothing is computed twice. A field lies in a ring of slices, and a phase overwrites it in place, some
// slices back, where nothing is needed any more. Along `x` and `y` tiles overlap instead, by halos that go
// stale.

#include "stream_xform/coarse/grid/phases.h"

namespace sf95c::xform::stencil {

/// In slices.
struct Skew {
  std::int64_t step = 0;           ///< By which each time step lags behind the one before.
  std::vector<std::int64_t> lags;  ///< Of each phase, in the first step.

  /// By phase and field: how far back the field has moved in its ring before it. A last row has the whole
  /// step's.
  std::vector<std::vector<std::int64_t>> shifts;

  /// How far the phases of `depth` steps reach behind the loads: as a lag, and in the rings.
  ir::Expr lag(const ir::Expr& depth) const;
  ir::Expr window(const ir::Expr& depth) const;

  std::vector<std::int64_t> reaches;  ///< By field: its window for one step.
};

/// The least that respects every dependence, with the phases as the parts of a schedule.
Result<Skew> find_skew(const std::vector<Phase>& phases, const Stencil& stencil, dc::Solver& solver);

/// The points at the low and the high end of a tile that are stale after so many steps.
std::array<std::int64_t, 2> halos(const std::vector<Phase>& phases, int axis, std::int64_t depth);

}  // namespace sf95c::xform::stencil
