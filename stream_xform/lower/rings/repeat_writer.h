#pragma once

// What the transfers and the kernel calls of a ring loop are written with.

#include "stream_xform/lower/rings/ring_layout.h"
#include "stream_xform/lower/strips/strip_builder.h"

namespace sf95c::xform::stencil {

/// Scalars that tell which strip some steps work on.
struct Strip {
  int repeat = 0;          ///< Sets them, and runs once if there is such a strip.
  InSlice<ir::Expr> tile;  ///< Counted from the high end.
  InSlice<ir::Expr> corner;
  ir::Expr front;           ///< The first slice that it loads.
  ir::Expr earlier_slices;  ///< That the columns before have taken in the rings.
  ir::Expr earlier_steps;
  ir::Expr depth;
};

/// A repeat is known by its number.
class RepeatWriter {
 public:
  RepeatWriter(RingLayout& rings, StripBuilder& builder, dc::Matrix& region)
      : layout(rings), strips(builder), program(builder.context.program), matrix(region) {}

  RingLayout& layout;
  StripBuilder& strips;
  ir::Program& program;
  dc::Matrix& matrix;

  /// It holds the steps that are added until it is closed.
  int open(const ir::Expr& counter, const ir::Expr& begin, const ir::Expr& end);
  void close(int repeat);

  /// At the start of each turn.
  void set(int repeat, const ir::Expr& target, const ir::Expr& value);
  ir::Expr let(int repeat, const ir::Expr& value);
  ir::Expr step_by(int repeat, const ir::Expr& value) {
    const ir::Expr step = let(repeat, value);
    return repeats()[repeat].step = step;
  }

  /// How many steps come before the present pass, and how many it takes.
  std::pair<ir::Expr, ir::Expr> steps_of_pass(int repeat);

  /// For the strip that was loaded so many strips ago.
  Strip open_strip(int age, const ByAxis<ir::Expr>& extents);

  /// Where a tile starts along `x` or `y`, in a grid of that extent.
  ir::Expr corner_of(const ir::Expr& tile, int axis, const ir::Expr& extent) const;

  /// The first and the end of those that so many lag behind the strip's load, in a grid of so many.
  std::pair<ir::Expr, ir::Expr> slices_of(const Strip& strip, const ir::Expr& lag,
                                          const ir::Expr& extent) const;

  /// The points of the strip's tile along `x` or `y`, without the halo at the high end.
  ir::Expr stored_size(const Strip& strip, int axis) const;

  /// Where a slice of the strip's column lies in a ring. It may be up to a window before the first.
  ir::Expr place_of(const Strip& strip, const ir::Expr& slice, const Ring& ring) const;

 private:
  std::vector<plan::Repeat>& repeats() { return strips.loop.repeats; }
};

}  // namespace sf95c::xform::stencil
