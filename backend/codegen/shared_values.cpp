#include "backend/codegen/shared_values.h"

#include <algorithm>
#include <utility>

namespace sf95c::codegen {
namespace {

using ir::Expr;
using ir::Op;
using isa::no_operand;
using isa::Operand;

/// Stands among the inputs of a value that reads an element, which a transfer may change at any time.
constexpr Operand an_element = no_operand + 1;
constexpr Operand some_memory = no_operand;

bool may_divide_by_zero(const Expr& expr) {
  return (expr.is(Op::divide) || expr.is(Op::remainder)) && !isa::is_real(expr.type()) &&
         expr.operands()[1].integer().value_or(0) == 0;
}

/// What the instruction may change.
std::vector<Operand> changed_by(const isa::HostInstruction::What& what) {
  if (const auto* compute = std::get_if<isa::Compute>(&what)) return {compute->result};
  if (const auto* load = std::get_if<isa::Load>(&what)) return {load->result};
  if (std::holds_alternative<isa::Store>(what) || std::holds_alternative<isa::Call>(what) ||
      std::holds_alternative<isa::CallRoutine>(what))
    return {some_memory};
  return {};
}

}  // namespace

Operand SharedValues::value(const Expr& expr) {
  forget_what_has_changed();
  return expr ? evaluate(expr).value : no_operand;
}

void SharedValues::across(const std::function<void()>& body) {
  forget_what_has_changed();
  std::map<int, Known> before = known_;
  const std::size_t start = instructions_seen_;
  body();
  known_ = std::move(before);
  instructions_seen_ = start;
  labels_seen_ = code_.labels_bound();
  forget_what_has_changed();
}

void SharedValues::only_if(Operand condition, bool wanted, const std::function<void()>& body) {
  across([&] {
    const int done = code_.new_label();
    code_.emit(isa::Branch{condition, !wanted, done});
    body();
    code_.bind(done);
  });
}

/// Reads what has been emitted since the last look. A result goes to a variable's register by a `Compute` or
/// a `Load` only.
void SharedValues::forget_what_has_changed() {
  const std::vector<isa::HostInstruction>& code = code_.instructions();
  if (std::exchange(labels_seen_, code_.labels_bound()) != code_.labels_bound()) known_.clear();
  std::set<Operand> changed;
  for (std::size_t i = std::exchange(instructions_seen_, code.size()); i < code.size() && !known_.empty();
       ++i) {
    for (const Operand each : changed_by(code[i].what)) changed.insert(each);
  }
  if (changed.empty()) return;
  std::erase_if(known_, [&](const auto& each) {
    return std::ranges::any_of(each.second.inputs, [&](Operand input) { return changed.contains(input); });
  });
}

SharedValues::Known SharedValues::evaluate(const Expr& expr) {
  if (expr.is_constant()) return {plain_.value(expr)};
  if (expr.is_read() && layout_.lives_in_register(expr.variable()))
    return {plain_.value(expr), {plain_.value(expr)}};
  if (expr.is(Op::to_i64) && !isa::is_real(expr.operation_type())) return evaluate(expr.operands()[0]);
  if (const auto known = known_.find(numbers_.of(expr)); known != known_.end()) return known->second;
  Known result = evaluate_anew(expr);
  if (!result.inputs.contains(an_element)) known_[numbers_.of(expr)] = result;
  return result;
}

SharedValues::Known SharedValues::evaluate_anew(const Expr& expr) {
  const std::vector<Expr>& operands = expr.operands();
  if (expr.kind() == Expr::Kind::address) return evaluate_address(expr);
  if (expr.is_read()) {
    const bool is_plain =
        !expr.is_element() && program_.variables[expr.variable()].storage != ir::Storage::view;
    const Operand result = code_.new_register();
    across([&] { plain_.value_into(result, expr, Price::all); });
    return {result, {is_plain ? some_memory : an_element}};
  }
  std::set<int> seen;
  const auto is_safe_operand = [&](const Expr& each) { return is_safe(each, seen); };
  const bool guards = expr.is(Op::select) || expr.is(Op::logical_and) || expr.is(Op::logical_or);
  if (guards && !std::all_of(operands.begin() + 1, operands.end(), is_safe_operand)) {
    return evaluate_choice(operands[0], expr.is(Op::logical_or) ? ir::integer(1) : operands[1],
                           expr.is(Op::logical_and) ? ir::integer(0) : operands.back());
  }
  std::vector<Known> values;
  values.reserve(operands.size());
  for (const Expr& operand : operands) values.push_back(evaluate(operand));
  return compute(expr.op(), expr.operation_type(), values);
}

/// Whether it may be evaluated though it is not needed.
bool SharedValues::is_safe(const Expr& expr, std::set<int>& seen) {
  if (!seen.insert(numbers_.of(expr)).second || known_.contains(numbers_.of(expr))) return true;
  if (expr.is_read())
    return !expr.is_element() && program_.variables[expr.variable()].storage != ir::Storage::view;
  return !may_divide_by_zero(expr) && !expr.is(Op::power) &&
         std::ranges::all_of(expr.operands(), [&](const Expr& each) { return is_safe(each, seen); });
}

SharedValues::Known SharedValues::evaluate_choice(const Expr& condition, const Expr& if_true,
                                                  const Expr& if_false) {
  Known result = evaluate(condition);
  const Operand test = std::exchange(result.value, code_.new_register());
  for (const bool wanted : {true, false}) {
    only_if(test, wanted, [&] {
      const Known arm = evaluate(wanted ? if_true : if_false);
      result.inputs.insert(arm.inputs.begin(), arm.inputs.end());
      code_.emit(isa::Compute{Op::copy, if_true.type(), result.value, {arm.value, no_operand, no_operand}},
                 isa::Charge::operation);
    });
  }
  return result;
}

/// The address of the array's first element, and then each dimension's part.
SharedValues::Known SharedValues::evaluate_address(const Expr& address) {
  const ir::Variable& variable = program_.variables[address.variable()];
  Expr offset = ir::wide(0);
  for (std::size_t d = 0; d < address.operands().size(); ++d) {
    const ir::Dimension& dimension = variable.dimensions.at(d);
    const Expr subscript = ir::convert(address.operands()[d], ir::Type::i64);
    offset = offset + (subscript - dimension.lower) * dimension.stride;
  }
  if (variable.storage == ir::Storage::view) return evaluate(variable.base + offset);
  if (variable.storage == ir::Storage::global)
    return evaluate(offset + ir::wide(layout_.address_of_global(address.variable())));
  const Known part = evaluate(offset);
  return compute(Op::add, ir::Type::i64, {{plain_.base_address(address.variable(), 0)}, part});
}

SharedValues::Known SharedValues::compute(Op op, ir::Type type, const std::vector<Known>& operands) {
  Known result{code_.new_register()};
  isa::Compute instruction{op, type, result.value};
  for (std::size_t i = 0; i < operands.size(); ++i) {
    instruction.operands.at(i) = operands[i].value;
    result.inputs.insert(operands[i].inputs.begin(), operands[i].inputs.end());
  }
  code_.emit(instruction, isa::Charge::operation);
  return result;
}

}  // namespace sf95c::codegen
