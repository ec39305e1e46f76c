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
  ByAxis<ir::Expr> likely_extents;
  std::int64_t likely_steps = 0;
};

/// The best few, the fastest first. It is refused if none fits the SRF.
Result<std::vector<SizedLoop>> size_tiles(const MappedNest& nest, const Lowered& lowered,
                                          const TileRequest& request, const plan::Values& guesses,
                                          Context& context);

/// For the timeline: the loop as it runs so many steps on a grid of those constant extents.
plan::StripLoop loop_on(const ByAxis<ir::Expr>& extents, std::int64_t steps, const SizedLoop& tile,
                        const Lowered& lowered, ir::Program& program);

}  // namespace sf95c::xform::stencil
