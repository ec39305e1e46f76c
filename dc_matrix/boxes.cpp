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

}  // namespace sf95c::dc
