#include "dc_matrix/instances.h"

#include "core/ir/affine.h"

namespace sf95c::dc {

using ir::Expr;
using ir::Op;

std::optional<Row> Instances::row(const Expr& expr, const Counters& counters) {
  const ir::Affine form = ir::affine_form(expr);
  Row result{form.constant};
  for (const auto& [atom, coefficient] : form.terms) {
    const auto counter = atom.is_read() ? counters.find(atom.variable()) : counters.end();
    if (counter == counters.end() && !scope_.is_invariant(atom)) return std::nullopt;
    result.coefficients[counter != counters.end() ? counter->second : symbol(atom)] += coefficient;
  }
  return result;
}

bool Instances::enter(const ir::Do& loop, Counters& counters) {
  const int unknown = set.unknowns++;
  counters.erase(loop.counter.variable());
  const bool is_exact = bound(loop, {0, {{unknown, 1}}}, counters);
  counters[loop.counter.variable()] = unknown;
  return is_exact;
}

bool Instances::bound(const ir::Do& loop, const Row& counter, const Counters& outer) {
  const std::int64_t step = loop.step.integer().value_or(0);
  if (step == 0) return false;
  const bool has_first = limit(counter, loop.first, step > 0 ? 1 : -1, outer);
  const bool has_last = limit(counter, loop.last, step > 0 ? -1 : 1, outer);
  if (step == 1 || step == -1) return has_first && has_last;
  std::optional<Row> first = row(loop.first, outer);
  if (!first) return false;
  first->coefficients[set.unknowns++] = step;  // first + step * k - counter = 0
  set.equalities.push_back(first->add(counter, -1));
  return has_last;
}

/// side * (counter - bound) >= 0
bool Instances::limit(const Row& counter, const Expr& bound, int side, const Counters& outer) {
  if (bound.is(side > 0 ? Op::max : Op::min)) {
    const bool has_first = limit(counter, bound.operands()[0], side, outer);
    return limit(counter, bound.operands()[1], side, outer) && has_first;
  }
  const std::optional<Row> value = row(bound, outer);
  if (value) set.inequalities.push_back(Row{}.add(counter, side).add(*value, -side));
  return value.has_value();
}

int Instances::symbol(const Expr& atom) {
  for (const auto& [known, unknown] : symbols_) {
    if (known == atom) return unknown;
  }
  symbols_.emplace_back(atom, set.unknowns);
  return set.unknowns++;
}

std::vector<int> Instances::symbols() const {
  std::vector<int> unknowns;
  unknowns.reserve(symbols_.size());
  for (const auto& each : symbols_) unknowns.push_back(each.second);
  return unknowns;
}

}  // namespace sf95c::dc
