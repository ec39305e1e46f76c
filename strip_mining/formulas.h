#pragma once

// The strategies that give a strip's size without a search, after Jing Du's thesis.

#include "backend/plan/plan.h"
#include "backend/time_model/model.h"
#include "strip_mining/strategy.h"

namespace sf95c::strips {

/// Cycles for a strip of s grid points.
struct Line {
  double start = 0;
  double slope = 0;
  double at(double points) const { return start + slope * points; }
};

struct StripCosts {
  Line clusters;
  Line memory;
  double host = 0;

  /// The one that binds long strips, and the one that is then hidden.
  const Line& binding() const { return clusters.slope > memory.slope ? clusters : memory; }
  const Line& hidden() const { return clusters.slope > memory.slope ? memory : clusters; }
};

/// From the closed form at two sizes of one axis, the others staying as they are.
StripCosts costs_along(plan::Axis& axis, plan::StripLoop& loop, plan::Model& model);

/// The grid points of a strip, for a loop of so many in all. The strategy is not `optimal`.
double points_by(Strategy strategy, const StripCosts& costs, double all_points);

/// The same by `model` for a loop whose size the host finds out; both are f64.
ir::Expr points_at_run_time(const StripCosts& costs, const ir::Expr& all_points);

}  // namespace sf95c::strips
