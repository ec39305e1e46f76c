#include "stream_xform/lower/rings/repeat_writer.h"

#include <tuple>

#include "stream_xform/lower/kernel/kernel_writer.h"

namespace sf95c::xform::stencil {

using ir::Expr;
using ir::Op;

int RepeatWriter::open(const Expr& counter, const Expr& begin, const Expr& end) {
  repeats().push_back({.first_step = static_cast<int>(strips.loop.steps.size()),
                       .counter = counter,
                       .begin = begin,
                       .end = end});
  return static_cast<int>(repeats().size()) - 1;
}

/// One without steps is dropped. Those inside it have been, so it is the last.
void RepeatWriter::close(int repeat) {
  repeats()[repeat].end_step = static_cast<int>(strips.loop.steps.size());
  if (repeats()[repeat].end_step == repeats()[repeat].first_step) repeats().pop_back();
}

void RepeatWriter::set(int repeat, const Expr& target, const Expr& value) {
  ir::Builder(program, repeats()[repeat].head, strips.loop.source->location).assign(target, value);
}

Expr RepeatWriter::let(int repeat, const Expr& value) {
  return ir::Builder(program, repeats()[repeat].head, strips.loop.source->location).remember("place", value);
}

std::pair<Expr, Expr> RepeatWriter::steps_of_pass(int repeat) {
  const Geometry& geometry = layout.geometry;
  const Expr& pass = strips.loop.axes[0].origin;
  const Expr earlier = let(repeat, geometry.steps * pass / geometry.passes);
  return {earlier, let(repeat, geometry.steps * (pass + wide(1)) / geometry.passes - earlier)};
}

Strip RepeatWriter::open_strip(int age, const ByAxis<Expr>& extents) {
  const Geometry& geometry = layout.geometry;

  const Expr wanted = strips.loop.axes[1].origin - wide(age);
  const Expr number = strips.scalar("strip");
  Strip strip{open(number, ir::combine(Op::max, wanted, wide(0)),
                   ir::combine(Op::min, wanted + wide(1), geometry.strips()))};
  const auto name = [&](const Expr& value) { return let(strip.repeat, value); };

  const Expr column = name(number / geometry.column_strips);
  strip.tile = {name(ir::combine(Op::remainder, column, geometry.tiles[x])),
                name(column / geometry.tiles[x])};
  for (const int axis : {x, y}) strip.corner[axis] = name(corner_of(strip.tile[axis], axis, extents[axis]));
  strip.earlier_slices = name(column * geometry.column_strips * geometry.strip_slices);
  strip.front = name(number * geometry.strip_slices - strip.earlier_slices);
  std::tie(strip.earlier_steps, strip.depth) = steps_of_pass(strip.repeat);
  return strip;
}

Expr RepeatWriter::corner_of(const Expr& tile, int axis, const Expr& extent) const {
  const Expr& size = layout.geometry.size[axis];
  return ir::combine(Op::max, extent - size - tile * (size - layout.geometry.overlap[axis]), wide(0));
}

std::pair<Expr, Expr> RepeatWriter::slices_of(const Strip& strip, const Expr& lag, const Expr& extent) const {
  const Expr first = strip.front - lag;
  return {ir::combine(Op::max, first, wide(0)),
          ir::combine(Op::min, first + layout.geometry.strip_slices, extent)};
}

Expr RepeatWriter::stored_size(const Strip& strip, int axis) const {
  const Expr is_at_end = ir::combine(Op::equal, strip.tile[axis], wide(0));
  return layout.geometry.size[axis] - ir::select(is_at_end, wide(0), layout.geometry.high_halo[axis]);
}

Expr RepeatWriter::place_of(const Strip& strip, const Expr& slice, const Ring& ring) const {
  const Expr& all = layout.geometry.ring_slices[ring.kind()];
  return ir::combine(Op::remainder, strip.earlier_slices + all + slice, all);
}

}  // namespace sf95c::xform::stencil
