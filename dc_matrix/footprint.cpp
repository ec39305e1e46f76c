#include "dc_matrix/footprint.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/ir/affine.h"

namespace sf95c::dc {
namespace {

using Number = std::optional<std::int64_t>;

/// Unknown if either is, or if it would overflow.
Number times(Number a, Number b) {
  std::int64_t product = 0;
  if (!a || !b || __builtin_mul_overflow(*a, *b, &product)) return std::nullopt;
  return product;
}

Number values_taken(const std::vector<Access>& accesses, int subscript, const Tile& tile) {
  std::vector<std::int64_t> ends;
  std::int64_t grid = 0;
  for (const Access& access : accesses) {
    if (access.is_indirect() || !access.symbolic.empty()) return std::nullopt;
    const Number start = ir::constant_difference(access.offsets[subscript], accesses[0].offsets[subscript]);
    if (!start) return std::nullopt;
    std::int64_t low = *start;
    std::int64_t high = low;
    for (int loop = 0; loop < access.loops(); ++loop) {
      const std::int64_t pace = access.matrix(subscript, loop);
      if (pace == 0) continue;
      if (tile[loop] == 0) return 0;
      const Number span = tile[loop] ? times(pace, *tile[loop] - 1) : std::nullopt;
      if (!span) return std::nullopt;
      low += std::min<std::int64_t>(*span, 0);
      high += std::max<std::int64_t>(*span, 0);
      grid = std::gcd(grid, pace);
    }
    ends.insert(ends.end(), {low, high});
    grid = std::gcd(grid, low - ends.front());
  }
  const auto [lowest, highest] = std::ranges::minmax(ends);
  return grid == 0 ? 1 : (highest - lowest) / grid + 1;
}

/// How many iterations of one loop alone take `a` to the element of `b`; at least 1.
Number steps_between(const Access& a, const Access& b, int loop, Number trips) {
  std::optional<Vector> gap = distance(a, b);
  const std::int64_t steps = gap ? std::exchange((*gap)[loop], 0) : 0;
  if (!gap || *gap != Vector(gap->size())) return std::nullopt;
  if (!a.moves_with(loop)) return 1;
  return steps >= 1 && steps < trips.value_or(steps + 1) ? Number(steps) : std::nullopt;
}

}  // namespace

Tile trips_of(const Nest& nest) {
  Tile tile;
  for (const ir::Stmt* stmt : nest) {
    const auto* loop = stmt->as<ir::Do>();
    tile.push_back(loop != nullptr ? ir::trip_count(loop->first, loop->last, loop->step).integer()
                                   : std::nullopt);
  }
  return tile;
}

Access by_iteration(const Access& access, const Nest& nest) {
  Coefficients steps = Coefficients::Zero(std::ssize(nest), std::ssize(nest));
  std::vector<ir::Expr> firsts(nest.size(), ir::wide(0));
  for (int number = 0; number < std::ssize(nest); ++number) {
    const auto* loop = nest[number]->as<ir::Do>();
    if (loop == nullptr) continue;
    steps(number, number) = loop->step.integer().value_or(1);
    firsts[number] = loop->first;
  }
  return access.transformed(steps, firsts);
}

Number footprint(const std::vector<Access>& accesses, const Tile& tile) {
  Number elements = 1;
  for (int subscript = 0; subscript < accesses.front().rank(); ++subscript)
    elements = times(elements, values_taken(accesses, subscript, tile));
  return elements;
}

std::optional<Reuse> reuse_of(const std::vector<Access>& accesses, const Tile& tile) {
  Number inner_iterations = 1;
  for (int loop = static_cast<int>(tile.size()) - 1; loop >= 0; --loop) {
    Number fewest;
    for (const Access& a : accesses) {
      for (const Access& b : accesses) {
        const Number steps =
            tile[loop].value_or(2) > 1 ? steps_between(a, b, loop, tile[loop]) : std::nullopt;
        if (steps && (!fewest || steps < fewest)) fewest = steps;
      }
    }
    if (fewest) return Reuse{loop, times(fewest, inner_iterations)};
    inner_iterations = times(inner_iterations, tile[loop]);
  }
  return std::nullopt;
}

}  // namespace sf95c::dc
