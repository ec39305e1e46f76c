#include "dc_matrix/dependence.h"

#include <algorithm>
#include <optional>

#include "core/ir/affine.h"
#include "dc_matrix/layout.h"

namespace sf95c::dc {
namespace {

using ir::Expr;
using ir::Op;

/// Builds the set of pairs of instances within a scope: one run of a loop, or of the region. What is
/// invariant in the scope is an unknown that both instances share; each has its own for the counters of the
/// scope's loops.
class PairSet {
 public:
  /// The unknowns of one instance's counters.
  using Counters = std::map<ir::VariableId, int>;

  explicit PairSet(const ir::Changes& scope) : scope_(scope) {}

  IntegerSet& set() { return set_; }

  std::optional<Row> row(const Expr& expr, const Counters& counters) {
    const ir::Affine form = ir::affine_form(expr);
    Row result{form.constant};
    for (const auto& [atom, coefficient] : form.terms) {
      const auto counter = atom.is_read() ? counters.find(atom.variable()) : counters.end();
      if (counter == counters.end() && !scope_.is_invariant(atom)) return std::nullopt;
      result.coefficients[counter != counters.end() ? counter->second : symbol(atom)] += coefficient;
    }
    return result;
  }

  /// Gives the loop's counter an unknown, within the loop's bounds.
  void enter(const ir::Do& loop, Counters& counters) {
    const int unknown = set_.unknowns++;
    counters.erase(loop.counter.variable());
    bound(loop, {0, {{unknown, 1}}}, counters);
    counters[loop.counter.variable()] = unknown;
  }

  void bound(const ir::Do& loop, const Row& counter, const Counters& outer) {
    const std::int64_t step = loop.step.integer().value_or(0);
    if (step == 0) return;
    limit(counter, loop.first, step > 0 ? 1 : -1, outer);
    limit(counter, loop.last, step > 0 ? -1 : 1, outer);
    if (step == 1 || step == -1) return;
    if (std::optional<Row> first = row(loop.first, outer)) {  // first + step * k - counter = 0
      first->coefficients[set_.unknowns++] = step;
      set_.equalities.push_back(first->add(counter, -1));
    }
  }

 private:
  /// side * (counter - bound) >= 0
  void limit(const Row& counter, const Expr& bound, int side, const Counters& outer) {
    if (bound.is(side > 0 ? Op::max : Op::min)) {
      for (const Expr& part : bound.operands()) limit(counter, part, side, outer);
    } else if (const std::optional<Row> value = row(bound, outer)) {
      set_.inequalities.push_back(Row{}.add(counter, side).add(*value, -side));
    }
  }

  int symbol(const Expr& atom) {
    for (const auto& [known, unknown] : symbols_) {
      if (known == atom) return unknown;
    }
    symbols_.emplace_back(atom, set_.unknowns);
    return set_.unknowns++;
  }

  const ir::Changes& scope_;
  IntegerSet set_;
  std::vector<std::pair<Expr, int>> symbols_;
};

}  // namespace

const ir::Changes& Dependences::changes_in(const ir::Stmt& loop) {
  return loop_changes_.try_emplace(&loop, program_, ir::Statements(&loop, 1)).first->second;
}

bool Dependences::anywhere(const Reference& a, const Reference& b) {
  return may_meet(nullptr, Order::any, a, b);
}

bool Dependences::within_iteration(const ir::Stmt& loop, const Reference& a, const Reference& b) {
  return may_meet(&loop, loop.as<ir::Do>() != nullptr ? Order::same : Order::any, a, b);
}

bool Dependences::carried_by(const ir::Stmt& loop, const Reference& earlier, const Reference& later) {
  const bool names_arrays = earlier.element.is_element() && later.element.is_element();
  if (names_arrays && program_.directive(ir::Directive::Kind::independent, loop) != nullptr) return false;
  const auto* counted = loop.as<ir::Do>();
  if (counted == nullptr) return may_meet(&loop, Order::any, earlier, later);
  const std::int64_t step = counted->step.integer().value_or(0);
  return (step >= 0 && may_meet(&loop, Order::counter_rises, earlier, later)) ||
         (step <= 0 && may_meet(&loop, Order::counter_falls, earlier, later));
}

bool Dependences::may_meet(const ir::Stmt* loop, Order order, const Reference& a, const Reference& b) {
  const ir::VariableId array = a.element.variable();
  if (!ir::may_alias(program_, array, b.element.variable()))
    return (a.is_whole_array || b.is_whole_array) && are_interleaved(program_, array, b.element.variable());
  const ir::Changes& scope = loop != nullptr ? changes_in(*loop) : region_changes_;
  if (array != b.element.variable() || scope.moves(array) || a.is_whole_array || b.is_whole_array)
    return true;

  PairSet pairs(scope);
  const std::size_t depth = loop != nullptr ? std::ranges::find(a.nest, loop) - a.nest.begin() : 0;
  for (const ir::Stmt* outer : std::span(a.nest).first(depth)) {
    // The bounds of a loop around the scope still hold, unless that loop has changed what they were made of.
    const auto* counted = outer->as<ir::Do>();
    if (counted != nullptr && changes_in(*outer).is_invariant(counted->first) &&
        changes_in(*outer).is_invariant(counted->last)) {
      if (const auto counter = pairs.row(counted->counter, {})) pairs.bound(*counted, *counter, {});
    }
  }
  const auto instance_of = [&](const Reference& reference) {
    PairSet::Counters counters;
    for (const ir::Stmt* inner : std::span(reference.nest).subspan(depth)) {
      if (const auto* counted = inner->as<ir::Do>()) pairs.enter(*counted, counters);
    }
    return counters;
  };
  const PairSet::Counters first = instance_of(a);
  const PairSet::Counters second = instance_of(b);

  if (order != Order::any) {
    const ir::VariableId counter = loop->as<ir::Do>()->counter.variable();
    const int sign = order == Order::counter_falls ? -1 : 1;
    const Row later{order == Order::same ? 0 : -1, {{second.at(counter), sign}, {first.at(counter), -sign}}};
    (order == Order::same ? pairs.set().equalities : pairs.set().inequalities).push_back(later);
  }
  for (std::size_t d = 0; d < a.element.operands().size(); ++d) {
    std::optional<Row> one = pairs.row(a.element.operands()[d], first);
    const std::optional<Row> other = pairs.row(b.element.operands()[d], second);
    if (one && other) pairs.set().equalities.push_back(one->add(*other, -1));
  }
  return !solver_.proves_empty(pairs.set());
}

}  // namespace sf95c::dc
