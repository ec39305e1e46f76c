#include "stream_xform/lower/rings/ring_transfers.h"

#include "core/ir/affine.h"
#include "dc_matrix/layout.h"
#include "stream_xform/lower/kernel/kernel_writer.h"

namespace sf95c::xform::stencil {
namespace {

using ir::Expr;
using ir::Op;

/// The transfers of one field.
class FieldTransfers {
 public:
  FieldTransfers(int field, int ring, RepeatWriter& writer)
      : stencil_(writer.strips.nest.grid->stencil),
        home_(writer.layout.rings.of_field.at(field)),
        field_(stencil_.fields[field]),
        ring_(ring),
        writer_(writer),
        geometry_(writer.layout.geometry),
        bytes_(isa::size_of(field_.element.type())),
        row_axis_(stencil_.dimensions == std::ssize(axes) ? y : z),
        origin_(make_origin()) {
    std::vector<Expr>& conditions = writer.strips.tests;
    if (is_contiguous()) conditions.push_back(ir::combine(Op::equal, stride(x), wide(bytes_)));
    if (row_axis_ == y && keeps_pitch())  // which takes reading on
      conditions.push_back(dc::is_contiguous(writer.program.variables[field_.array()]));
    if (!is_as_wide_as_grid() && can_read_on())
      conditions.push_back(
          ir::combine(Op::less_equal, (stencil_.extents[x] - extent(x)) * wide(bytes_), stride(row_axis_)));
    if (!field_.is_updated_in_place() || !stencil_.can_be_cut()) return;
    Expr& taken = writer.layout.copy_bytes;
    copy_ = stencil_.time_loop.scratch + stencil_.time_loop.log_bytes + taken;
    taken = taken + round_up(extent(x) * extent(y) * extent(z) * wide(bytes_), isa::size_of(ir::Type::i64));
  }

  const Field& field() const { return field_; }

  /// Whether one transfer can always move all rows of a slice.
  bool keeps_pitch() const {
    return is_contiguous() && (is_as_wide_as_grid() || (!field_.is_stored && can_read_on()));
  }

  void add(const Strip& strip, bool is_store, isa::Dealing dealing) {
    const std::int64_t unit = writer_.layout.row_unit;
    const auto name = [&](const Expr& value) { return writer_.let(strip.repeat, value); };
    const auto size_along = [&](int axis) {
      const Expr size = is_store ? writer_.stored_size(strip, axis) : geometry_.size[axis];
      return name(
          ir::combine(Op::max, ir::combine(Op::min, extent(axis) - strip.corner[axis], size), wide(0)));
    };
    const Expr width = size_along(x);
    const Expr rows = name(size_along(y) * ir::combine(Op::min, width, wide(1)));
    const Expr& pitch = geometry_.size[x];

    // A short row is loaded with the start of the next, so that padding brings it to the pitch. The stream's
    // length cuts the last one short. What follows a row of a section may belong to another array.
    const Expr record = !is_store && can_read_on()
                            ? name(ir::select(dc::is_contiguous(writer_.program.variables[field_.array()]),
                                              ir::combine(Op::max, width, pitch - wide(unit - 1)), width))
                            : width;
    const Expr is_in_line =
        is_contiguous() ? ir::combine(Op::equal, round_up(record, unit), pitch) : ir::integer(0);

    const auto [begin, end] = writer_.slices_of(strip, is_store ? lag_of_store(strip) : wide(0), extent(z));
    const Expr row = writer_.strips.scalar("row");
    const Expr last = name(end * rows);
    const int repeat = writer_.open(row, begin * rows, last);
    const Expr slice = writer_.let(repeat, row / rows);
    const Expr in_slice = row - slice * rows;
    const Expr shift = is_store ? strip.depth * wide(home_.shifts.back()) : wide(0);
    const Expr place = writer_.let(repeat, writer_.place_of(strip, slice - shift, home_));
    const Expr most =
        row_axis_ == y ? rows : ir::combine(Op::min, last - row, geometry_.ring_slices[home_.kind()] - place);
    const Expr count = writer_.step_by(repeat, ir::select(is_in_line, most, wide(1)));

    const Memory memory = memory_at({strip.corner[x], strip.corner[y] + in_slice, slice}, is_store);
    writer_.strips.loop.steps.emplace_back(
        plan::Transfer{.is_store = is_store,
                       .data = {ring_, (count - wide(1)) * pitch + width,
                                geometry_.margin + place * geometry_.slice_words + in_slice * pitch},
                       .base = memory.address,
                       .stride = memory.strides[is_contiguous() ? row_axis_ : x],
                       .record_words = is_contiguous() ? record : wide(1),
                       .element_bytes = bytes_,
                       .dealing = is_contiguous() ? dealing : isa::Dealing::by_word,
                       .origins = {origin_},
                       .reach = plan::Transfer::Reach::around,
                       .records = is_contiguous() ? count : width});
    writer_.close(repeat);
  }

 private:
  struct Memory {
    Expr address;
    ByAxis<Expr> strides;
  };

  Expr extent(int axis) const { return stencil_.extent_of(field_, axis); }

  Expr stride(int axis) const {
    const int subscript = field_.subscripts[axis];
    return subscript != no_subscript ? writer_.program.variables[field_.array()].dimensions[subscript].stride
                                     : wide(0);
  }

  /// The first stride of an assumed-shape array is nearly always that of its elements, and is tested.
  bool is_contiguous() const {
    return stride(x).is_constant() ? stride(x).integer() == bytes_ : field_.subscripts[x] == 0;
  }

  bool is_as_wide_as_grid() const { return ir::constant_difference(extent(x), stencil_.extents[x]) == 0; }
  bool can_read_on() const { return is_contiguous() && field_.subscripts[row_axis_] != no_subscript; }

  Expr lag_of_store(const Strip& strip) const {
    return wide(home_.lag) + (strip.depth - wide(1)) * wide(writer_.layout.rings.step);
  }

  /// There is an even number of passes if the grid is cut, and the first stores to the copy.
  Memory memory_at(const ByAxis<Expr>& point, bool is_store) const {
    ByAxis<Expr> place;
    Memory memory;
    for (const int axis : axes) {
      place[axis] = field_.hull[axis].low + point[axis];
      memory.strides[axis] = stride(axis);
    }
    memory.address = ir::address_of(field_.element_at(place));
    if (!copy_) return memory;

    const Expr parity =
        ir::combine(Op::bit_and, writer_.strips.loop.axes[0].origin + wide(is_store ? 1 : 0), wide(1));
    const Expr is_in_copy = ir::combine(Op::not_equal, parity * geometry_.is_cut, wide(0));
    Expr address = copy_;
    Expr step = wide(bytes_);
    for (const int axis : axes) {
      address = address + point[axis] * step;
      memory.strides[axis] = ir::select(is_in_copy, step, memory.strides[axis]);
      step = step * extent(axis);
    }
    memory.address = ir::select(is_in_copy, address, memory.address);
    return memory;
  }

  /// A nest over the hull.
  plan::Origin make_origin() {
    ByAxis<Expr> place;
    ir::Block nest;
    const ir::Location location = stencil_.time_loop.source.front().location;
    for (const int axis : axes) {
      if (field_.subscripts[axis] == no_subscript) continue;
      place[axis] = writer_.strips.scalar("point");
      nest = {{ir::Do{place[axis], field_.hull[axis].low, field_.hull[axis].high, wide(1), nest}, location}};
    }
    return {field_.element_at(place), dc::perfect_loops(writer_.matrix.adopt(std::move(nest.front())))};
  }

  const Stencil& stencil_;
  const Ring& home_;
  const Field& field_;
  int ring_;
  RepeatWriter& writer_;
  const Geometry& geometry_;
  int bytes_;
  int row_axis_;  ///< From one record of a transfer to the next.
  plan::Origin origin_;
  Expr copy_;  ///< Its address; absent if the field needs none.
};

}  // namespace

void add_transfers(RepeatWriter& writer) {
  const Stencil& stencil = writer.strips.nest.grid->stencil;
  const Machine& machine = writer.strips.context.machine;

  std::vector<FieldTransfers> fields_moved;
  for (const auto& [field, ring] : writer.layout.buffer_of) {
    if (stencil.fields[field].is_loaded || stencil.fields[field].is_stored)
      fields_moved.emplace_back(field, ring, writer);
  }

  // Only slices, and rows that are moved by themselves, need start on a block.
  const bool pads_to_rounds = stencil.dimensions == std::ssize(axes) &&
                              std::ranges::all_of(fields_moved, &FieldTransfers::keeps_pitch);
  writer.layout.row_unit = pads_to_rounds ? machine.clusters.count : machine.block_words();
  for (const bool stores : {false, true}) {
    const auto is_moved = [&](const FieldTransfers& each) {
      return stores ? each.field().is_stored : each.field().is_loaded;
    };
    if (std::ranges::none_of(fields_moved, is_moved)) continue;
    const Strip strip = writer.open_strip(stores ? strips_in_a_ring - 1 : 0, stencil.extents);
    for (FieldTransfers& each : fields_moved) {
      if (is_moved(each))
        each.add(strip, stores,
                 pads_to_rounds ? isa::Dealing::padded_to_rounds : isa::Dealing::padded_to_blocks);
    }
    writer.close(strip.repeat);
  }
}

}  // namespace sf95c::xform::stencil
