#include "kernel_reuse/extent.h"

#include "core/ir/edit.h"
#include "dc_matrix/region.h"

namespace sf95c::reuse {

std::optional<Rows> rows_reached(const plan::Transfer& transfer, const plan::StripLoop& loop,
                                 const ImageShape& layout, const ir::Program& program,
                                 xform::Assumptions& assumptions) {
  const ir::Variable& array = program.variables[layout.array];
  const std::optional<std::int64_t> width = layout.width.integer();
  if (!layout.rows.is_constant() || !width) return std::nullopt;
  std::array<std::int64_t, 2> ends = {};
  for (const int side : {-1, 1}) {
    std::vector<ir::Expr> corner;
    for (std::size_t d = 0; d < array.dimensions.size(); ++d) {
      const std::optional<std::int64_t> lower = array.dimensions[d].lower.integer();
      const std::optional<std::int64_t> upper = array.dimensions[d].upper.integer();
      if (!lower || !upper || *upper < *lower) return std::nullopt;
      const std::int64_t bound = side < 0 ? *lower : *upper;
      std::int64_t furthest = side < 0 ? *upper : *lower;
      for (const plan::Origin& origin : transfer.origins) {
        dc::Nest loops = loop.host_loops;
        loops.insert(loops.end(), origin.loops.begin(), origin.loops.end());
        const ir::Expr reach = dc::extreme(origin.element.operands()[d], loops, side);
        const auto limit = !reach     ? std::nullopt
                           : side < 0 ? reach.integer()
                                      : assumptions.bound(reach, *loop.source);
        const std::int64_t known = std::clamp(limit.value_or(bound), *lower, *upper);
        furthest = side * std::max(side * furthest, side * known);
      }
      corner.push_back(wide(furthest));
    }
    const ir::Expr words = words_before(ir::address_of(ir::read(layout.array, array.type, corner)), program);
    ends.at(side < 0 ? 0 : 1) = words.integer().value() / *width;
  }
  return Rows{ends[0], std::max(ends[0], ends[1]) + 1};
}

/// No two iterations that differ in a loop which moves it write the same element.
bool fills(const plan::Transfer& store, Rows rows, const ImageShape& layout, const ir::Program& program) {
  const plan::Origin& origin = store.origins.front();
  ir::Expr elements = wide(1);
  for (const ir::Stmt* each : origin.loops) {
    const ir::Do& loop = *each->as<ir::Do>();
    if (ir::depends_on(program, origin.element, loop.counter.variable()))
      elements = elements * ir::trip_count(loop.first, loop.last, loop.step);
  }
  return store.origins.size() == 1 && elements.is_constant() &&
         elements.integer() == (wide(rows.size()) * layout.width).integer();
}

}  // namespace sf95c::reuse
