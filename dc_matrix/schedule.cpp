#include "dc_matrix/schedule.h"

#include <algorithm>
#include <utility>

#include "core/ir/affine.h"

namespace sf95c::dc {

using ir::Expr;
using ir::wide;

std::vector<Site> Schedule::sites() const {
  std::vector<Site> all;
  for (int part = 0; part < std::ssize(parts); ++part) {
    for (int number = 0; number < std::ssize(parts[part].uses); ++number) {
      if (!parts[part].uses[number].is_fixed()) all.push_back({part, number});
    }
  }
  return all;
}

bool Schedule::has_lattices() const {
  return std::ranges::any_of(sites(), [&](Site site) { return use(site).lattice.has_value(); });
}

std::vector<int> Schedule::loops_with(Role role) const {
  std::vector<int> loops;
  for (const Level& level : levels) {
    if (level.role == role) loops.push_back(level.loop);
  }
  return loops;
}

bool Schedule::has(int loop, Role role) const {
  return std::ranges::any_of(levels,
                             [&](const Level& each) { return each.loop == loop && each.role == role; });
}

int Schedule::axis_of(int loop) const {
  int own = 0;
  for (int axis = 0; const Level& level : levels) {
    if (lags || level.role > Role::strip) continue;
    if (level.loop == loop) own = axis;
    ++axis;
  }
  return own;
}

int Schedule::along() const {
  for (auto level = levels.rbegin(); level != levels.rend(); ++level) {
    if (level->role == Role::serial && level->loop != across() && !has(level->loop, Role::jam))
      return level->loop;
  }
  return no_loop;
}

int Schedule::jammed() const {
  for (const Level& level : levels) {
    if (level.role == Role::jam && level.loop != across()) return level.loop;
  }
  return no_loop;
}

int Schedule::copies_of(int loop) const {
  for (const Level& level : levels) {
    if (level.role == Role::jam && level.loop == loop) return level.copies;
  }
  return 1;
}

bool Schedule::runs_rounds() const {
  const std::vector<int> serial = loops_with(Role::serial);
  return !serial.empty() && serial.back() == across();
}

std::int64_t Schedule::on_host(const Vector& distance) const {
  for (const Level& level : levels) {
    if (level.role == Role::host && distance[level.loop] != 0) return distance[level.loop];
  }
  return 0;
}

bool Schedule::is_in_source_order() const {
  const Part& part = parts.front();
  return parts.size() == 1 && depth() == 1 && copies_of(0) == 1 && runs_rounds() &&
         layout == Layout::unshared &&
         part.transform(0, 0) == part.loops[0]->as<ir::Do>()->step.integer().value_or(1);
}

Nest nest_of(const Part& part, const Schedule& schedule) {
  Nest nest = schedule.host_loops;
  nest.insert(nest.end(), part.loops.begin(), part.loops.end());
  return nest;
}

Part part_of(const Nest& loops) {
  Part part{loops, Coefficients::Zero(std::ssize(loops), std::ssize(loops))};
  for (int number = 0; number < std::ssize(loops); ++number) {
    const ir::Do& loop = *loops[number]->as<ir::Do>();
    const std::int64_t step = loop.step.integer().value_or(0);
    const Expr first = part.origin.emplace_back(ir::convert(loop.first, ir::Type::i64));
    part.transform(number, number) = loop.step.is_constant() ? step : 1;
    if (!loop.step.is_constant()) part.run_time_step = loop.step;
    const Expr span = ir::tidy((loop.last - first + wide(step)) * wide(step > 0 ? 1 : -1));
    part.trips.push_back(step != 0 ? span / wide(std::abs(step))
                                   : ir::trip_count(loop.first, loop.last, loop.step));
  }
  return part;
}

void place_uses(Part& part, const Nest& host_loops, Matrix& matrix) {
  Nest nest = host_loops;
  nest.insert(nest.end(), part.loops.begin(), part.loops.end());
  Coefficients whole = Coefficients::Zero(std::ssize(nest), part.transform.cols());
  whole.bottomRows(part.transform.rows()) = part.transform;
  std::vector<Expr> origin;
  for (const ir::Stmt* host : host_loops)
    origin.push_back(host->as<ir::Do>() != nullptr ? host->as<ir::Do>()->counter : wide(0));
  origin.insert(origin.end(), part.origin.begin(), part.origin.end());

  const Expr& step = part.run_time_step;
  for (Use& use : part.uses) {
    if (use.is_fixed()) continue;
    Access& access = use.access = matrix.access_of(use.element, nest).transformed(whole, origin);
    if (use.is_indexed && !access.is_indirect()) access.offsets[0] = {};
    if (!step) continue;
    for (Access::Symbolic& each : access.symbolic) each.coefficient = each.coefficient * step;
    for (int subscript = 0; subscript < access.rank(); ++subscript) {
      if (const std::int64_t pace = std::exchange(access.matrix(subscript, 0), 0); pace != 0)
        access.symbolic.push_back({subscript, 0, step * wide(pace)});
    }
  }
}

void transform(Part& part, const Coefficients& change, const std::vector<Expr>& shift) {
  for (int counter = 0; counter < part.transform.rows(); ++counter) {
    Expr& origin = part.origin[counter];
    for (int loop = 0; loop < part.transform.cols(); ++loop)
      origin = origin + shift[loop] * wide(part.transform(counter, loop));
    origin = ir::tidy(origin);
  }
  part.transform = Coefficients(part.transform.lazyProduct(change));
  for (Use& use : part.uses) {
    if (!use.is_fixed()) use.access = use.access.transformed(change, shift);
  }
}

}  // namespace sf95c::dc
