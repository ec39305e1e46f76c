#pragma once

// How a grid and its time steps are cut into tiles.
//
// The steps are shared out among passes. A pass takes the grid in columns, which overlap along `x` and `y`
// and are whole along `z`. A strip is a few slices of a column.

#include "core/ir/builder.h"
#include "stream_xform/organise/rings.h"

namespace sf95c::xform::stencil {

template <class T>
using InSlice = std::array<T, 2>;  ///< Along `x` and `y`.

/// While kernels work on one strip, the next is loaded and the last is stored.
constexpr int strips_in_a_ring = 3;

/// What the compiler settles. Any extents can be cut within these sizes.
struct TileSizes {
  std::int64_t depth = 0;  ///< The most steps in a pass.
  InSlice<std::int64_t> widest = {};
  InSlice<std::int64_t> unit = {};  ///< A tile's size is a multiple of this.
  InSlice<std::array<std::int64_t, 2>> halos = {};
  std::int64_t strip_words = 0;  ///< Unless one slice has more.
  ByKind<std::int64_t> ring_words = {};
  std::int64_t margin = 0;  ///< Words before a ring's first slice, for streams that start at an earlier row.

  bool has_copies = false;  ///< If there are several columns, passes go to a copy of some fields and back.

  std::int64_t overlap(int axis) const { return halos.at(axis)[0] + halos.at(axis)[1]; }
};

/// What the host works out from those and the extents; all are i64.
struct Geometry {
  ir::Expr steps;
  ir::Expr passes;
  ir::Expr is_cut;  ///< There are several columns.
  InSlice<ir::Expr> size;
  InSlice<ir::Expr> tiles;
  InSlice<ir::Expr> overlap;
  InSlice<ir::Expr> high_halo;
  ir::Expr slice_words;
  ir::Expr margin;
  ByKind<ir::Expr> ring_slices;
  ir::Expr strip_slices;
  ir::Expr column_strips;  ///< With those in which the later steps catch up.

  std::vector<ir::Expr*> parts();
  ir::Expr strips() const { return tiles[x] * tiles[y] * column_strips; }
};

ir::Expr is_cut(const TileSizes& sizes, const ByAxis<ir::Expr>& extents);

/// The code computes what is not constant. If passes go to copies, there are at least two steps.
Geometry lay_out(const TileSizes& sizes, const Rings& rings, const ByAxis<ir::Expr>& extents,
                 const ir::Expr& steps, ir::Builder& code);

}  // namespace sf95c::xform::stencil
