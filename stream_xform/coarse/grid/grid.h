#pragma once

// What the parts of a hull need to know of their grid. The ring of a use is the number of its field.

#include "stream_xform/coarse/grid/stencil.h"

namespace sf95c::xform::stencil {

/// A kernel finds its place in a tile with fractions of 32 bits, which are exact for so many words.
constexpr std::int64_t longest_call = 1 << 14;

/// The scalars, all i64, by which the host tells a kernel call where it is. A slice is the part of a tile at
/// one `z`.
struct CallPosition {
  ir::Expr pitch;               ///< Words in a row.
  ir::Expr slice_words;         ///< A whole number of rows, and of blocks.
  ByAxis<ir::Expr> corner;      ///< The call's first point.
  std::array<Interval, 2> own;  ///< Along `x` and `y`: the points whose terms this column reduces.
  ir::Expr time;                ///< The source's counter.
};

/// A point of a field, which the host needs from each step.
struct Sample {
  ir::VariableId log = ir::no_variable;
  ByAxis<ir::Expr> point;  ///< From the grid's first.
};

struct Phase {
  std::optional<Sample> sample;  ///< If present, the part only takes this from its one use.
  std::vector<ir::Expr> cuts;    ///< Slices at which an argument changes, and so a new call must start.
};

struct Grid {
  Stencil stencil;
  CallPosition position;
  std::vector<Phase> phases;  ///< By part.
};

}  // namespace sf95c::xform::stencil
