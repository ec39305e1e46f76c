#include "stream_xform/stencil/geometry.h"

#include "stream_xform/organise/tiler.h"

namespace sf95c::xform::stencil {
namespace {

using ir::Expr;
using ir::Op;

Expr parts_for(const Expr& whole, const Expr& part) {
  return (whole + part - wide(1)) / part;
}

Expr is_wider(const Limits& limits, const ByAxis<Expr>& extents, int axis) {
  return ir::combine(Op::greater, extents.at(axis), wide(limits.widest.at(axis)));
}

}  // namespace

std::vector<Expr*> Geometry::parts() {
  return {&steps,    &passes,      &is_cut,       &size[x],      &size[y],      &tiles[x],
          &tiles[y], &overlap[x],  &overlap[y],   &high_halo[x], &high_halo[y], &slice_words,
          &margin,   &ring_slices, &strip_slices, &column_strips};
}

Expr is_cut(const Limits& limits, const ByAxis<Expr>& extents) {
  return ir::apply(Op::logical_or, {is_wider(limits, extents, x), is_wider(limits, extents, y)});
}

Geometry lay_out(const Limits& limits, const Skew& skew, const ByAxis<Expr>& extents, const Expr& steps,
                 ir::Builder& code) {
  Geometry result{.steps = steps, .is_cut = is_cut(limits, extents), .margin = wide(limits.margin)};
  for (const int axis : {x, y}) {
    const Expr overlap = result.overlap[axis] = wide(limits.overlap(axis));
    const Expr own = extents[axis] - overlap;
    const Expr room = wide(std::max<std::int64_t>(limits.widest[axis] - limits.overlap(axis), 1));
    result.high_halo[axis] = wide(limits.halos[axis][1]);
    result.tiles[axis] =
        code.remember("tiles", ir::select(is_wider(limits, extents, axis), parts_for(own, room), wide(1)));
    result.size[axis] =
        code.remember("size", round_up(parts_for(own, result.tiles[axis]) + overlap, limits.unit[axis]));
  }
  result.passes =
      code.remember("passes", ir::select(result.is_cut, parts_for(steps, wide(2 * limits.depth)) * wide(2),
                                         parts_for(steps, wide(limits.depth))));
  const Expr depth = code.remember("depth", parts_for(steps, result.passes));

  result.slice_words = result.size[x] * result.size[y];
  result.ring_slices = wide(limits.ring_words - limits.margin) / result.slice_words;
  const Expr longest =
      ir::combine(Op::min, (result.ring_slices - skew.window(depth)) / wide(strips_in_a_ring),
                  ir::combine(Op::max, wide(limits.strip_words) / result.slice_words, wide(1)));
  const Expr slices = extents[z] + skew.lag(depth);
  result.column_strips = code.remember("strips", parts_for(slices, code.remember("longest", longest)));
  result.strip_slices = parts_for(slices, result.column_strips);
  return result;
}

}  // namespace sf95c::xform::stencil
