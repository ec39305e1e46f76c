#pragma once

// The sizes of a time tile. A closed form sifts depths, widths and strips, and the timeline picks among the
// best.

#include "stream_xform/lower/lower.h"

namespace sf95c::xform::stencil {

/// What directives and options ask for.
struct TileRequest {
  std::optional<std::int64_t> depth;
  std::optional<std::int64_t> points;  ///< In a strip.
  bool overlaps = true;
};

struct SizedLoop {
  TileSizes sizes;
  plan::StripLoop loop;  ///< Complete; its `likely_cycles` are by the closed form.
  ir::Expr step_cycles;  ///< Roughly, as an f64 that follows the extents of the grid.
};

/// The best few, the fastest first. It is refused if none fits the SRF.
Result<std::vector<SizedLoop>> size_tiles(const MappedNest& nest, const Lowered& lowered,
                                          const TileRequest& request, const plan::Values& guesses,
                                          Context& context);

}  // namespace sf95c::xform::stencil
