#pragma once

// The homes of a schedule with lags. A field lies in a ring of slices, and a part overwrites it in place,
// some slices back, where nothing is needed any more. Along the rows and points tiles overlap instead, by
// halos that go stale.

#include "stream_xform/coarse/grid/grid.h"

namespace sf95c::xform {

/// All counts are of slices.
struct Ring {
  /// By part: how far back the field has moved in it before that. A last entry has the whole step's.
  std::vector<std::int64_t> shifts;
  std::int64_t reach = 0;  ///< How far the parts of one step reach behind the loads.
  std::int64_t lag = 0;    ///< Of the last part that writes it.

  /// 1 if the field moves back in it from step to step, and so needs a longer ring than one that stays.
  int kind() const { return shifts.back() != 0 ? 1 : 0; }
};

/// The rings of one kind are of one length, so that they wrap round together.
template <class T>
using ByKind = std::array<T, 2>;

struct Rings {
  std::map<int, Ring> of_field;
  std::int64_t step = 0;      ///< By which each step lags behind the one before.
  std::int64_t last_lag = 0;  ///< Of any part in the first step.

  /// How far the parts of `depth` steps reach behind the loads: as a lag, and in the rings of one kind.
  ir::Expr lag(const ir::Expr& depth) const;
  ir::Expr window(const ir::Expr& depth, int kind) const;
  std::int64_t count(int kind) const;
};

Rings find_rings(const dc::Schedule& schedule);

/// The points at the low and the high end of a tile that are stale after so many steps, along `x` or `y`.
std::array<std::int64_t, 2> halos(const MappedNest& nest, int axis, std::int64_t depth);

}  // namespace sf95c::xform
