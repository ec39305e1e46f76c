#include "strip_mining/formulas.h"

#include <algorithm>
#include <cmath>

#include "backend/plan/footprint.h"
#include "backend/time_model/time_model.h"

namespace sf95c::strips {
namespace {

/// Keeps a cost of nothing from being divided by.
constexpr double least_slope = 1e-3;

// strips = factor * (the loop's cycles / one strip's start-up) ^ power, as bench/empirical_rule.py fits it.
constexpr double empirical_factor = 1.58;
constexpr double empirical_power = 0.37;

/// The share of the steady state that `long-stream` leaves to start-up.
constexpr double hidden_share = 0.02;

/// The shortest strip that keeps the host out of the way.
double host_floor(const StripCosts& costs) {
  return std::max((costs.host - costs.binding().start) / costs.binding().slope, 1.0);
}

/// What the square of the best size is to the loop's, while `bound` binds and `other` shows only in one
/// strip.
double balance(const Line& bound, const Line& other) {
  return bound.start / other.slope;
}

double by_model(const StripCosts& costs, double all) {
  const Line& bound = costs.binding();
  const Line& other = costs.hidden();
  const auto cycles = [&](double points) {
    return all / points * std::max({bound.at(points), other.at(points), costs.host}) + other.at(points);
  };
  const double crossing = (other.start - bound.start) / std::max(bound.slope - other.slope, least_slope);
  double best = all;
  for (double points : {std::sqrt(all * balance(bound, other)), std::sqrt(all * balance(other, other)),
                        crossing, host_floor(costs), std::sqrt(all * costs.host / other.slope)}) {
    points = std::clamp(points, 1.0, all);
    best = cycles(points) < cycles(best) ? points : best;
  }
  return best;
}

}  // namespace

StripCosts costs_along(plan::Axis& axis, plan::StripLoop& loop, plan::Model& model) {
  constexpr std::int64_t strips = 4;
  const plan::Axis before = axis;
  std::vector<std::int64_t> extents = plan::likely_extents(loop);
  std::array<plan::Demand, 2> demands;
  std::array<double, 2> points = {};
  axis.run_time_size = {};
  for (const int number : {0, 1}) {
    axis.size = before.size * (number + 1);
    extents[&axis - loop.axes.data()] = strips * axis.size;
    demands.at(number) = plan::demand_of(loop, extents, model);
    points.at(number) = static_cast<double>(plan::strip_points(loop));
  }
  axis = before;
  const auto line_of = [&](double plan::Demand::*cost) {
    const double shorter = demands[0].*cost / demands[0].strips;
    const double slope =
        std::max((demands[1].*cost / demands[1].strips - shorter) / (points[1] - points[0]), least_slope);
    return Line{std::max(shorter - slope * points[0], 1.0), slope};
  };

  // Where the channels are the limit, loads run ahead and hide their latencies, unless they await indices.
  Line memory = line_of(&plan::Demand::memory);
  if (std::ranges::any_of(loop.transfers(), [](const auto* each) { return each->indices.has_value(); })) {
    memory.start = std::max(
        memory.start, line_of(&plan::Demand::serial_memory).start / model.machine.memory.address_generators);
  }
  return {line_of(&plan::Demand::clusters), memory, demands[0].host / demands[0].strips};
}

double points_by(Strategy strategy, const StripCosts& costs, double all_points) {
  const Line& bound = costs.binding();
  if (strategy == Strategy::long_stream)
    return std::max(host_floor(costs), bound.start / hidden_share / bound.slope);
  if (strategy == Strategy::model) return by_model(costs, all_points);
  const double length = bound.slope * all_points / std::max(costs.host, bound.start);
  return all_points / std::max(std::round(empirical_factor * std::pow(length, empirical_power)), 1.0);
}

ir::Expr points_at_run_time(const StripCosts& costs, const ir::Expr& all_points) {
  const auto number = [](double value) { return ir::real(value, ir::Type::f64); };
  const ir::Expr root =
      ir::apply(ir::Op::sqrt, {all_points * number(balance(costs.binding(), costs.hidden()))});
  return ir::apply(ir::Op::max, {root, number(host_floor(costs))});
}

}  // namespace sf95c::strips
