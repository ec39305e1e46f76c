#pragma once

// A time step as phases. Each computes, at every point of a tile, new values of some fields from those that
// all had before it. A statement's box becomes a select between its value and the old one.

#include "stream_xform/coarse/grid/stencil.h"

namespace sf95c::xform::stencil {

/// A kernel finds its place in a tile with fractions of 32 bits, which are exact for so many words.
constexpr std::int64_t longest_call = 1 << 14;

/// The scalars, all i64, by which the host tells a kernel call where it is. A slice is the part of a tile at
/// one `z`.
struct CallPosition {
  ir::Expr pitch;           ///< Words in a row.
  ir::Expr slice_words;     ///< A whole number of rows, and of blocks.
  ByAxis<ir::Expr> corner;  ///< The call's first point.
  ir::Expr time;            ///< The source's counter.
};

/// A stream over a field, so many rows and slices on from the point that is computed.
struct RingStream {
  int field = 0;
  std::int64_t rows = 0;
  std::int64_t slices = 0;
  bool is_output = false;
  bool operator==(const RingStream&) const = default;
};

/// A point of a field, which the host needs from each step.
struct Sample {
  ir::VariableId log = ir::no_variable;
  ByAxis<ir::Expr> point;  ///< From the grid's first.
};

struct Phase {
  /// If present, the phase only takes this from its one stream.
  std::optional<Sample> sample;

  LoopBody body;
  std::vector<RingStream> streams;  ///< By access.
  std::vector<ir::Expr> cuts;       ///< Slices at which an argument changes, and so a new call must start.
  std::vector<NodeId> loads;        ///< Those that its outputs need.

  /// The stream of each of those.
  std::vector<RingStream> inputs() const {
    std::vector<RingStream> found(loads.size());
    std::ranges::transform(loads, found.begin(),
                           [&](NodeId load) { return streams[body.flow[load].access]; });
    return found;
  }
};

/// With `fuses`, a phase takes statements until one needs its results at another point, or overwrites a
/// sample of them. Otherwise each statement has its own.
std::vector<Phase> form_phases(Stencil& stencil, const CallPosition& position, bool fuses);

}  // namespace sf95c::xform::stencil
