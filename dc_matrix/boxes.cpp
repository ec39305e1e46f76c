#include "dc_matrix/boxes.h"

#include <algorithm>

#include "core/ir/affine.h"

namespace sf95c::dc {

Row BoxAlgebra::row_of(const ir::Expr& expr) {
  const ir::Affine form = ir::affine_form(expr);
  Row row{form.constant};
  for (const auto& [atom, coefficient] : form.terms) {
    const auto number = std::ranges::find(symbols_, atom) - symbols_.begin();
    if (number == std::ssize(symbols_)) symbols_.push_back(atom);
    row.coefficients[box_axes + static_cast<int>(number)] = coefficient;
  }
  return row;
}

void BoxAlgebra::suppose(const ir::Expr& a, const ir::Expr& b) {
  given_.inequalities.push_back(row_of(b - a));
}

void BoxAlgebra::confine(IntegerSet& set, const Box& box) {
  for (int axis = 0; axis < box_axes; ++axis) {
    const Row point{0, {{axis, 1}}};
    set.inequalities.push_back(Row(point).add(row_of(box[axis].low), -1));
    set.inequalities.push_back(row_of(box[axis].high).add(point, -1));
  }
}

bool BoxAlgebra::is_covered(std::span<const Box> meeting, std::span<const Box> others) {
  IntegerSet points = given_;
  for (const Box& box : meeting) confine(points, box);
  std::vector<IntegerSet> covers(others.size());
  for (std::size_t i = 0; i < others.size(); ++i) confine(covers[i], others[i]);
  points.unknowns = box_axes + static_cast<int>(symbols_.size());
  for (IntegerSet& each : covers) each.unknowns = points.unknowns;
  return covers.empty() ? solver_.proves_empty(points) : solver_.proves_covered(points, covers);
}

StepFlows flows_of(std::span<const BoxUse> uses, BoxAlgebra& algebra) {
  StepFlows flows;
  for (const BoxUse& use : uses) {
    if (use.is_write) {
      const auto lies_inside = [&](const BoxUse& each) {
        return !each.is_write || &each == &use || algebra.holds(use.box, each.box);
      };
      flows.is_filled =
          flows.is_filled || (use.guard.integer() == 1 && std::ranges::all_of(uses, lies_inside));
      continue;
    }
    std::vector<Box> fresh;
    for (const BoxUse& earlier : uses.first(&use - uses.data())) {
      if (earlier.is_write && (earlier.guard.integer() == 1 || earlier.guard == use.guard))
        fresh.push_back(earlier.box);
    }
    if (algebra.is_covered({&use.box, 1}, fresh)) continue;
    flows.is_exposed = true;
    flows.is_carried = flows.is_carried || std::ranges::any_of(uses, [&](const BoxUse& each) {
                         return each.is_write && !algebra.is_covered(std::array{use.box, each.box}, fresh);
                       });
  }
  return flows;
}

}  // namespace sf95c::dc
