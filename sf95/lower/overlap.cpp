#include "sf95/lower/overlap.h"

#include <algorithm>

#include "core/ir/affine.h"
#include "core/ir/walk.h"

namespace sf95c::sf95 {
namespace {

using ir::Expr;

class Comparison {
 public:
  Comparison(const ir::Program& program, const ir::Block& body, const Exprs& counters, bool count_from_one)
      : changes_(program, body), counters_(counters), count_from_one_(count_from_one) {}

  /// Finds how many steps of each counter lie between reading an element and storing to it.
  Order order_of(const Expr& write, const Expr& read) const {
    if (ir::same_element(write, read)) return Order::any;
    std::vector<std::optional<std::int64_t>> distances(counters_.size());
    for (std::size_t d = 0; d < write.operands().size(); ++d) {
      const ir::Affine gap = ir::affine_form(read.operands()[d] - write.operands()[d]);
      if (write.is_read() && lies_before_the_section(read.operands()[d], gap)) return Order::any;
      if (!gap.terms.empty()) continue;
      const auto all = ir::affine_form(write.operands()[d]).terms;
      std::vector moving(all.begin(), all.end());
      std::erase_if(moving, [&](const ir::Affine::Term& term) { return is_fixed(term.atom); });
      if (moving.empty() && gap.constant != 0 && write.is_read()) return Order::any;
      const auto counter =
          moving.size() == 1 ? std::ranges::find(counters_, moving[0].atom) : counters_.end();
      if (counter == counters_.end()) continue;
      if (gap.constant % moving[0].coefficient != 0) return Order::any;
      distances[counter - counters_.begin()] = gap.constant / moving[0].coefficient;
    }
    for (auto distance = distances.rbegin(); distance != distances.rend(); ++distance) {
      if (*distance != 0) return !*distance ? Order::none : *distance > 0 ? Order::forward : Order::backward;
    }
    return Order::any;
  }

 private:
  /// As `k` does before `k+1:n`. The gap leads from the subscript that is written to this one.
  bool lies_before_the_section(const Expr& subscript, const ir::Affine& gap) const {
    if (!count_from_one_ || gap.terms.size() != 1 || std::ranges::count(counters_, gap.terms[0].atom) == 0 ||
        !is_fixed(subscript))
      return false;
    const std::int64_t pace = gap.terms[0].coefficient;
    return pace > 0 ? gap.constant + pace > 0 : gap.constant + pace < 0;
  }

  bool is_fixed(const Expr& atom) const {
    bool counts = false;
    ir::for_each_node(atom,
                      [&](const Expr& node) { counts = counts || std::ranges::count(counters_, node) > 0; });
    return !counts && changes_.is_invariant(atom);
  }

  ir::Changes changes_;
  const Exprs& counters_;
  bool count_from_one_;
};

}  // namespace

Overlap find_overlap(const ir::Program& program, const ir::Block& body, ir::VariableId stored,
                     const Exprs& counters, bool count_from_one) {
  Exprs writes;
  Exprs reads;
  std::set<ir::VariableId> aliases;
  bool is_hidden = false;  // a call may read more than its arguments show
  ir::for_each_stmt(body, [&](const ir::Stmt& stmt) {
    const auto* routine = stmt.as<ir::CallRoutine>();
    const bool copies_text = routine != nullptr && routine->routine == isa::Routine::assign_text;
    const Expr target = copies_text ? routine->arguments[0] : ir::target_of(stmt);
    if (target && target.variable() == stored) writes.push_back(target);
    for (const Expr& input : ir::inputs_of(stmt)) {
      ir::for_each_node(input, [&](const Expr& node) {
        if (node.variable() == stored) {
          reads.push_back(node);
        } else if (node.variable() != ir::no_variable && ir::may_alias(program, node.variable(), stored)) {
          aliases.insert(node.variable());
        }
      });
    }
    is_hidden = is_hidden || stmt.as<ir::Call>() != nullptr;
  });
  const ir::Variable& array = program.variables[stored];
  if (is_hidden &&
      (!reads.empty() || !aliases.empty() || array.storage != ir::Storage::local || array.has_aliases))
    return {Order::none};
  Expr are_apart = ir::integer(1);
  const ir::Changes changes(program, body);
  for (const ir::VariableId other : aliases) {
    if (changes.moves(other) || changes.moves(stored)) return {Order::none};
    are_apart = ir::combine(ir::Op::logical_and, are_apart, ir::are_apart(program, stored, other));
  }

  const Comparison comparison(program, body, counters, count_from_one);
  Order order = Order::any;
  for (const Expr& write : writes) {
    for (const Expr& read : reads) {
      const Order needed = comparison.order_of(write, read);
      if (needed != Order::any) order = order == Order::any || order == needed ? needed : Order::none;
    }
  }
  return {order, are_apart};
}

}  // namespace sf95c::sf95
