#include "stream_xform/lower/rings/geometry.h"

#include "stream_xform/lower/kernel/kernel_writer.h"

namespace sf95c::xform::stencil {
namespace {

using ir::Expr;
using ir::Op;

Expr parts_for(const Expr& whole, const Expr& part) {
  return (whole + part - wide(1)) / part;
}

Expr is_wider(const TileSizes& sizes, const ByAxis<Expr>& extents, int axis) {
  return ir::combine(Op::greater, extents.at(axis), wide(sizes.widest.at(axis)));
}

}  // namespace

std::vector<Expr*> Geometry::parts() {
  return {&steps,        &passes,       &is_cut,     &size[x],           &size[y],
          &tiles[x],     &tiles[y],     &overlap[x], &overlap[y],        &high_halo[x],
          &high_halo[y], &slice_words,  &margin,     ring_slices.data(), &ring_slices[1],
          &strip_slices, &column_strips};
}

Expr is_cut(const TileSizes& sizes, const ByAxis<Expr>& extents) {
  return ir::apply(Op::logical_or, {is_wider(sizes, extents, x), is_wider(sizes, extents, y)});
}

Geometry lay_out(const TileSizes& sizes, const Rings& rings, const ByAxis<Expr>& extents, const Expr& steps,
                 ir::Builder& code) {
  Geometry result{.steps = steps, .is_cut = is_cut(sizes, extents), .margin = wide(sizes.margin)};
  for (const int axis : {x, y}) {
    const Expr overlap = result.overlap[axis] = wide(sizes.overlap(axis));
    const Expr own = extents[axis] - overlap;
    const Expr room = wide(std::max<std::int64_t>(sizes.widest[axis] - sizes.overlap(axis), 1));
    result.high_halo[axis] = wide(sizes.halos[axis][1]);
    result.tiles[axis] =
        code.remember("tiles", ir::select(is_wider(sizes, extents, axis), parts_for(own, room), wide(1)));
    result.size[axis] =
        code.remember("size", round_up(parts_for(own, result.tiles[axis]) + overlap, sizes.unit[axis]));
  }
  result.passes = code.remember("passes", ir::select(sizes.has_copies ? result.is_cut : ir::integer(0),
                                                     parts_for(steps, wide(2 * sizes.depth)) * wide(2),
                                                     parts_for(steps, wide(sizes.depth))));
  const Expr depth = code.remember("depth", parts_for(steps, result.passes));

  result.slice_words = result.size[x] * result.size[y];
  Expr longest = ir::combine(Op::max, wide(sizes.strip_words) / result.slice_words, wide(1));
  for (const int kind : {0, 1}) {
    result.ring_slices[kind] = wide(sizes.ring_words[kind] - sizes.margin) / result.slice_words;
    if (rings.count(kind) == 0) continue;
    longest = ir::combine(Op::min, longest,
                          (result.ring_slices[kind] - rings.window(depth, kind)) / wide(strips_in_a_ring));
  }
  const Expr slices = extents[z] + rings.lag(depth);
  result.column_strips = code.remember("strips", parts_for(slices, code.remember("longest", longest)));
  result.strip_slices = parts_for(slices, result.column_strips);
  return result;
}

}  // namespace sf95c::xform::stencil
