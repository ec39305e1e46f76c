#include "kernel_reuse/image_shape.h"

#include <algorithm>

#include "core/ir/affine.h"
#include "stream_xform/lower/kernel/kernel_writer.h"
#include "stream_xform/search/transfer_words.h"

namespace sf95c::reuse {

using ir::Expr;
using ir::wide;

bool spans_rows(const plan::Transfer& run, const plan::StripLoop& loop) {
  // The loops of a slice come after the schedule's, and each counts one subscript.
  const auto is_a_slice_of_rows = [&](const plan::Origin& origin) {
    return origin.loops.size() > loop.axes.size() &&
           origin.loops.back()->as<ir::Do>()->counter != origin.element.operands().front();
  };
  return loop.is_collapsed || run.record_words.integer() != 1 ||
         std::ranges::any_of(run.origins, is_a_slice_of_rows);
}

std::optional<ImageShape> image_shape_of(ir::VariableId array, bool has_rows, const ir::Program& program,
                                         const Machine& machine) {
  const ir::Variable& variable = program.variables[array];
  const int bytes = isa::size_of(variable.type);
  const ir::Dimension& last = variable.dimensions.back();
  const Expr is_contiguous = xform::is_one_run(variable);
  if (is_contiguous.integer() == 0) return std::nullopt;
  const Expr words = xform::divided(last.stride, bytes) * (last.upper - last.lower + wide(1));
  if (!has_rows) return ImageShape{.array = array, .rows = words, .is_contiguous = is_contiguous};
  const Expr width = ir::combine(ir::Op::max, xform::divided(variable.dimensions[1].stride, bytes), wide(1));
  return ImageShape{array, width, xform::round_up(width, machine.block_words()), words / width,
                    is_contiguous};
}

bool is_rectangle(const plan::Transfer& transfer, const ir::Program& program) {
  const std::vector<ir::Dimension>& dimensions = program.variables[transfer.array()].dimensions;
  return (transfer.dealing == isa::Dealing::padded_to_rounds ||
          transfer.dealing == isa::Dealing::padded_to_blocks) &&
         dimensions.size() > 1 && ir::constant_difference(transfer.stride, dimensions[1].stride) == 0;
}

bool can_attach(const plan::Transfer& transfer, const plan::StripLoop& loop, const ImageShape& layout,
                const ir::Program& program) {
  if (!xform::can_be_kept(transfer, loop)) return false;
  const bool is_gapless = ir::constant_difference(layout.width, layout.pitch) == 0;
  if (xform::is_run(transfer)) return is_gapless || !spans_rows(transfer, loop);
  return !layout.is_flat() && !loop.is_collapsed && is_rectangle(transfer, program);
}

}  // namespace sf95c::reuse
