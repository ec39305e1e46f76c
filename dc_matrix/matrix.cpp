#include "dc_matrix/matrix.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "core/ir/affine.h"

namespace sf95c::dc {
namespace {

using ir::Expr;
using Number = std::optional<std::int64_t>;

/// Unknown if either is, or if it would overflow.
Number times(Number a, Number b) {
  std::int64_t product = 0;
  if (!a || !b || __builtin_mul_overflow(*a, *b, &product)) return std::nullopt;
  return product;
}

/// What is constant about one loop of a nest.
struct Walk {
  Expr counter;  ///< Absent if the loop is not counted.
  Number first;
  Number step;
  Number trips;
};

std::vector<Walk> walks_of(const Nest& nest) {
  std::vector<Walk> walks(nest.size());
  for (std::size_t k = 0; k < nest.size(); ++k) {
    if (const auto* loop = nest[k]->as<ir::Do>()) {
      walks[k] = {loop->counter, loop->first.integer(), loop->step.integer(),
                  ir::trip_count(loop->first, loop->last, loop->step).integer()};
    }
  }
  return walks;
}

Subscript split(const Expr& subscript, const std::vector<Walk>& walks, const ir::Changes& innermost) {
  const ir::Affine form = ir::affine_form(subscript);
  Subscript result{std::vector<std::int64_t>(walks.size()), ir::integer(0, subscript.type())};
  for (const auto& [atom, coefficient] : form.terms) {
    if (const auto walk = std::ranges::find(walks, atom, &Walk::counter); walk != walks.end()) {
      result.coefficients[walk - walks.begin()] = coefficient;
    } else if (innermost.is_invariant(atom)) {
      result.offset = result.offset + ir::integer(coefficient, subscript.type()) * atom;
    } else {
      return {};
    }
  }
  result.offset = result.offset + ir::integer(form.constant, subscript.type());
  return result;
}

Number stride_of(const Access& access, const ir::Variable& array, const Walk& innermost) {
  if (!access.is_affine()) return std::nullopt;
  std::int64_t bytes = 0;
  for (std::size_t d = 0; d < access.subscripts.size(); ++d) {
    const std::int64_t coefficient = access.subscripts[d].coefficients.back();
    const Number part = times(times(coefficient, innermost.step), array.dimensions[d].stride.integer());
    if (coefficient != 0 && !part) return std::nullopt;
    bytes += part.value_or(0);
  }
  return bytes / isa::size_of(array.type);
}

/// The values that subscript `d` takes over all accesses, counted on the coarsest grid that holds them.
Number values_taken(const Cell& cell, std::size_t d, const std::vector<Walk>& walks) {
  std::vector<std::int64_t> ends;
  std::int64_t grid = 0;
  for (const Access& access : cell.accesses) {
    const Subscript& subscript = access.subscripts[d];
    if (!subscript.offset || !subscript.offset.is_constant()) return std::nullopt;
    std::int64_t low = *subscript.offset.integer();
    std::int64_t high = low;
    for (std::size_t k = 0; k < walks.size(); ++k) {
      if (subscript.coefficients[k] == 0) continue;
      const Number start = times(subscript.coefficients[k], walks[k].first);
      const Number pace = times(subscript.coefficients[k], walks[k].step);
      const Number span = walks[k].trips ? times(pace, *walks[k].trips - 1) : std::nullopt;
      if (!start || !span) return std::nullopt;
      if (walks[k].trips == 0) return 0;
      low += *start + std::min<std::int64_t>(*span, 0);
      high += *start + std::max<std::int64_t>(*span, 0);
      grid = std::gcd(grid, *pace);
    }
    ends.insert(ends.end(), {low, high});
    grid = std::gcd(grid, low - ends.front());
  }
  const auto [lowest, highest] = std::ranges::minmax(ends);
  return grid == 0 ? 1 : (highest - lowest) / grid + 1;
}

/// How many steps of loop `k` alone take access `a` to the element of access `b`; at least 1.
Number steps_between(const Access& a, const Access& b, std::size_t k, const Walk& walk) {
  Number steps;
  for (std::size_t d = 0; d < a.subscripts.size(); ++d) {
    const ir::Affine gap = ir::affine_form(b.subscripts[d].offset - a.subscripts[d].offset);
    if (a.subscripts[d].coefficients != b.subscripts[d].coefficients || !gap.terms.empty())
      return std::nullopt;
    const std::int64_t pace = a.subscripts[d].coefficients[k] * walk.step.value_or(1);
    if (pace == 0 && gap.constant == 0) continue;
    if (pace == 0 || gap.constant % pace != 0 || (steps && steps != gap.constant / pace)) return std::nullopt;
    steps = gap.constant / pace;
  }
  if (steps && (*steps < 1 || (walk.trips && *steps >= *walk.trips))) return std::nullopt;
  return steps.value_or(1);
}

/// Whether loop `k` may change the access in a way that its matrix does not show.
bool drifts(const Access& access, const ir::Changes& loop) {
  return !std::ranges::all_of(access.subscripts,
                              [&](const Subscript& each) { return loop.is_invariant(each.offset); });
}

/// Looks for reuse along one loop at a time, from the inside out.
void find_reuse(Cell& cell, const std::vector<Walk>& walks, const std::vector<ir::Changes>& changes) {
  Number inner_iterations = 1;
  for (std::size_t k = walks.size(); k-- > 0 && !cell.has_reuse;) {
    Number fewest;
    for (const Access& a : cell.accesses) {
      if (!a.is_affine() || drifts(a, changes[k]) || walks[k].trips.value_or(2) < 2) continue;
      for (const Access& b : cell.accesses) {
        const Number steps = b.is_affine() ? steps_between(a, b, k, walks[k]) : std::nullopt;
        if (steps && (!fewest || steps < fewest)) fewest = steps;
      }
    }
    cell.has_reuse = fewest.has_value();
    cell.reuse_distance = times(fewest, inner_iterations);
    inner_iterations = times(inner_iterations, walks[k].trips);
  }
}

Column build_column(const ir::Program& program, const Region& region, const Nest& nest) {
  const std::vector<Walk> walks = walks_of(nest);
  std::vector<ir::Changes> changes;
  for (const ir::Stmt* loop : nest) changes.emplace_back(program, ir::Statements(loop, 1));

  Column column{nest};
  for (const Reference& reference : region.references) {
    if (reference.nest != nest) continue;
    std::vector<Access>& accesses = column.cells[reference.element.variable()].accesses;
    auto access = std::ranges::find_if(
        accesses, [&](const Access& known) { return ir::same_element(known.element, reference.element); });
    if (access == accesses.end()) {
      access = accesses.insert(access, {.element = reference.element});
      for (const Expr& each : reference.element.operands())
        access->subscripts.push_back(split(each, walks, changes.back()));
      access->stride = stride_of(*access, program.variables[reference.element.variable()], walks.back());
    }
    (reference.is_write ? access->is_written : access->is_read) = true;
  }
  for (auto& [array, cell] : column.cells) {
    cell.footprint = 1;
    for (std::size_t d = 0; d < program.variables[array].dimensions.size(); ++d) {
      cell.footprint = times(cell.footprint, values_taken(cell, d, walks));
    }
    find_reuse(cell, walks, changes);
  }
  return column;
}

}  // namespace

bool Access::is_affine() const {
  return std::ranges::all_of(subscripts,
                             [](const Subscript& each) { return static_cast<bool>(each.offset); });
}

Matrix build_matrix(const ir::Program& program, Region region) {
  Matrix matrix{.region = std::move(region)};
  for (const Reference& reference : matrix.region.references) {
    const ir::VariableId array = reference.element.variable();
    if (!reference.nest.empty() && std::ranges::find(matrix.rows, array) == matrix.rows.end())
      matrix.rows.push_back(array);
  }
  for (const Nest& nest : matrix.region.nests) {
    Column column = build_column(program, matrix.region, nest);
    if (!column.cells.empty() || is_innermost(*nest.back())) matrix.columns.push_back(std::move(column));
  }
  return matrix;
}

}  // namespace sf95c::dc
