#include "dc_matrix/ranges.h"

namespace sf95c::dc {
namespace {

Instances::Counters enter(std::span<const ir::Stmt* const> nest, Instances& instances) {
  Instances::Counters counters;
  for (const ir::Stmt* loop : nest) instances.enter(*loop->as<ir::Do>(), counters);
  return counters;
}

}  // namespace

bool Ranges::is_empty(const Nest& nest) const {
  Instances instances(scope_);
  enter(nest, instances);
  return solver_.proves_empty(instances.set);
}

bool Ranges::is_shorter_than(const Nest& nest, std::int64_t length) const {
  const ir::Do& last = *nest.back()->as<ir::Do>();
  Instances pairs(scope_);
  Instances::Counters low = enter(std::span(nest).first(nest.size() - 1), pairs);
  Instances::Counters high = low;
  pairs.enter(last, low);
  pairs.enter(last, high);
  const ir::VariableId counter = last.counter.variable();
  pairs.set.inequalities.push_back({-length, {{high.at(counter), 1}, {low.at(counter), -1}}});
  return solver_.proves_empty(pairs.set);
}

ir::Expr Ranges::further(const ir::Expr& a, const ir::Expr& b, int side, const Nest& nest) const {
  const auto never_passes = [&](const ir::Expr& one, const ir::Expr& other) {
    Instances instances(scope_);
    const std::optional<Row> lead = instances.row(one - other, enter(nest, instances));
    if (lead) instances.set.inequalities.push_back(Row{-1}.add(*lead, side));
    return lead && solver_.proves_empty(instances.set);
  };
  if (never_passes(a, b)) return b;
  return never_passes(b, a) ? a : ir::combine(side > 0 ? ir::Op::max : ir::Op::min, a, b);
}

}  // namespace sf95c::dc
