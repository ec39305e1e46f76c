#include "sf95/interprocedural/facts.h"

#include <algorithm>

#include "core/ir/affine.h"

namespace sf95c::sf95 {
namespace {

using ir::Expr;
using ir::Op;

/// Enough for the stride of an allocatable array's third dimension.
constexpr int largest_formula = 32;

bool is_formula(const Expr& expr) {
  int size = 0;
  bool is_plain = true;
  ir::for_each_node(expr, [&](const Expr& node) {
    ++size;
    const bool is_arithmetic = node.is(Op::add) || node.is(Op::subtract) || node.is(Op::multiply) ||
                               node.is(Op::max) || node.is(Op::min) || node.is(Op::to_i64) ||
                               (node.is(Op::divide) && node.operands()[1].integer() > 0);
    is_plain = is_plain && (node.is_constant() || node.is_read() || is_arithmetic) && !node.is_element() &&
               !isa::is_real(node.type());
  });
  return expr.is_constant() || (is_plain && size <= largest_formula);
}

/// Such as the 'N' that tells a procedure what to do; absent for any other node.
Expr letter_of_literal(const Expr& node, const ir::Program& program) {
  if (!node.is_element() || node.type() != ir::Type::i8 || node.operands().size() > 1) return {};
  const ir::Variable& text = program.variables[node.variable()];
  const std::optional<std::int64_t> place =
      text.is_constant ? ir::constant_difference(node.operands()[0], text.dimensions[0].lower) : std::nullopt;
  return place >= 0 && place < std::ssize(text.initial)
             ? ir::integer(static_cast<std::int8_t>(text.initial[*place]), node.type())
             : Expr{};
}

}  // namespace

Expr Facts::value(const Expr& expr) const {
  if (expr.operands().empty()) {
    const auto known = expr.is_read() ? formulas_.find(expr.variable()) : formulas_.end();
    return known != formulas_.end() && known->second.operands().empty() ? known->second : expr;
  }
  std::vector<Expr> operands;
  for (const Expr& operand : expr.operands()) {
    operands.push_back(expr.kind() == Expr::Kind::operation ? value(operand) : shape(operand));
  }
  const Expr result = expr.with_operands(std::move(operands));
  return result.is(Op::not_equal) && result.operands()[1].integer() == 0 && is_not_zero(result.operands()[0])
             ? ir::integer(1)
             : result;
}

Expr Facts::shape(const Expr& expr) const {
  return ir::rewrite(expr, [&](const Expr& node) {
    if (Expr letter = letter_of_literal(node, *program_)) return letter;
    const auto known = node.is_read() ? formulas_.find(node.variable()) : formulas_.end();
    if (known != formulas_.end()) return known->second;
    for (const auto& [element, formula] : elements_) {
      if (node == element) return formula;
    }
    if (node.kind() != Expr::Kind::operation) return node;
    return isa::is_comparison(node.op()) ? fold_comparison(node) : ir::tidy(node);
  });
}

Expr Facts::fold_comparison(const Expr& node) const {
  if (isa::is_real(node.operation_type())) return node;
  std::optional<std::int64_t> difference = ir::constant_difference(node.operands()[0], node.operands()[1]);
  if (node.is(Op::not_equal) && node.operands()[1].integer() == 0 && is_not_zero(node.operands()[0]))
    difference = 1;
  if (!difference) return node;
  return ir::apply(node.op(), {ir::integer(*difference, ir::Type::i64), ir::integer(0, ir::Type::i64)});
}

bool Facts::is_not_zero(const Expr& expr) const {
  if (expr.kind() == Expr::Kind::address)
    return program_->variables[expr.variable()].storage != ir::Storage::view;
  return expr.is_read() && not_zero_.contains(expr.variable());
}

void Facts::learn(const Expr& scalar, const Expr& formula) {
  const ir::VariableId id = scalar.variable();
  const bool has_value = is_not_zero(formula);
  bool is_usable = is_formula(formula);
  ir::for_each_node(formula, [&](const Expr& node) { is_usable = is_usable && node.variable() != id; });
  forget([id](ir::VariableId each) { return each == id; });
  if (has_value) not_zero_.insert(id);
  if (is_usable) formulas_[id] = formula;
}

void Facts::learn_copy(const Expr& scalar, const Expr& formula) {
  if (scalar.type() != ir::Type::i32) return;
  const ir::Affine form = ir::affine_form(formula);
  if (form.terms.size() != 1 || form.terms[0].coefficient != 1) return;
  const Expr& element = form.terms[0].atom;
  if (element.is_element() && element.type() == scalar.type() &&
      std::ranges::all_of(element.operands(), &Expr::is_constant))
    elements_.emplace_back(element, ir::tidy(scalar - ir::integer(form.constant)));
}

bool Facts::forget(const std::function<bool(ir::VariableId)>& changes) {
  const auto reads_it = [&](const Expr& expr) {
    bool reads = false;
    ir::for_each_node(
        expr, [&](const Expr& node) { reads = reads || (node.is_read() && changes(node.variable())); });
    return reads;
  };
  const auto is_stale = [&](const auto& entry) { return changes(entry.first) || reads_it(entry.second); };
  const auto is_stale_copy = [&](const auto& entry) {
    return reads_it(entry.first) || reads_it(entry.second);
  };
  return std::erase_if(formulas_, is_stale) + std::erase_if(elements_, is_stale_copy) +
             std::erase_if(not_zero_, changes) >
         0;
}

void Facts::meet(const Facts& other) {
  std::erase_if(formulas_, [&](const auto& entry) {
    const auto theirs = other.formulas_.find(entry.first);
    return theirs == other.formulas_.end() || theirs->second != entry.second;
  });
  std::erase_if(elements_,
                [&](const auto& entry) { return std::ranges::count(other.elements_, entry) == 0; });
  std::erase_if(not_zero_, [&](ir::VariableId id) { return !other.not_zero_.contains(id); });
}

bool Facts::implies(const Facts& other) const {
  Facts both = other;
  both.meet(*this);
  return both.formulas_ == other.formulas_ && both.elements_ == other.elements_ &&
         both.not_zero_ == other.not_zero_;
}

}  // namespace sf95c::sf95
