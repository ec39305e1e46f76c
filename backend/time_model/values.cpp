#include "backend/time_model/values.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace sf95c::plan {

using ir::Expr;

/// It remembers the values of two to this power of expressions.
constexpr int memory_bits = 9;

std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
  const std::uint64_t sum = (a ^ a >> 31U) * 0x9e3779b97f4a7c15U + b + 1;
  return (sum ^ sum >> 29U) * 0xbf58476d1ce4e5b9U | 1U;
}

/// An array is taken to be contiguous, and to count from 1.
Values::Values(const ir::Program& program, Guess guess) : program_(&program), guess_(guess) {
  const auto suppose = [&](const Expr& part, std::int64_t value) {
    if (part.is_read() && program.variables[part.variable()].is_temporary)
      set(part, {static_cast<isa::Bits>(value), mix(0, part.variable())});
  };
  for (const ir::Variable& array : program.variables) {
    isa::Bits bytes = isa::size_of(array.type);
    for (const ir::Dimension& each : array.dimensions) {
      suppose(each.lower, 1);
      suppose(each.stride, static_cast<std::int64_t>(bytes));
      bytes *= each.upper ? of(each.upper).bits - of(each.lower).bits + 1 : 1;
    }
  }
}

Value Values::of_variable(ir::VariableId variable, ir::Type type) const {
  std::optional<std::pair<ir::VariableId, Value>>& recent =
      recent_[static_cast<unsigned>(variable) % classes];
  if (recent && recent->first == variable) return recent->second;
  const auto found = values_.find(variable);
  if (found == values_.end()) return {guess_for(variable, type), mix(0, variable)};
  recent.emplace(*found);
  return found->second;
}

isa::Bits Values::guess_for(ir::VariableId variable, ir::Type type) const {
  const auto less = static_cast<std::int64_t>(guess_.sample == 0 ? 0 : mix(guess_.sample, variable) >> 61U);
  return isa::is_real(type) ? 0 : static_cast<isa::Bits>(std::max<std::int64_t>(guess_.size - less, 1));
}

Value Values::of(const Expr& expr) const {
  std::uint64_t inputs = 0;
  return of(expr, inputs);
}

bool Values::still_holds(const Remembered& remembered) const {
  for (std::uint64_t rest = remembered.time == time_ ? 0 : remembered.inputs; rest != 0; rest &= rest - 1) {
    if (changed_at_[std::countr_zero(rest)] > remembered.time) return false;
  }
  return true;
}

inline Value Values::of(const Expr& expr, std::uint64_t& inputs) const {
  ++effort_;
  if (expr.is_constant()) return {expr.bits()};
  if (expr.is_read() && expr.operands().empty()) {
    inputs |= std::uint64_t{1} << static_cast<unsigned>(expr.variable()) % classes;
    return of_variable(expr.variable(), expr.type());
  }
  if (memory_.empty()) memory_.resize(1U << memory_bits);
  Remembered& place =
      memory_[std::bit_cast<std::uintptr_t>(expr.identity()) * 0x9e3779b97f4a7c15U >> (64 - memory_bits)];
  if (place.expr.identity() != expr.identity() || !still_holds(place)) {
    std::uint64_t own = 0;
    const std::int64_t before = effort_;
    const Value value = compute(expr, own);
    if (place.expr.identity() != expr.identity()) place.expr = expr;
    place.value = value;
    place.inputs = own;
    place.effort = effort_ - before;
  } else {
    effort_ += place.effort;
  }
  place.time = time_;
  inputs |= place.inputs;
  return place.value;
}

Value Values::compute(const Expr& expr, std::uint64_t& inputs) const {
  if (expr.kind() == Expr::Kind::operation) {
    std::array<isa::Bits, 3> bits = {};
    auto token = static_cast<std::uint64_t>(expr.op());
    bool is_known = true;
    for (std::size_t i = 0; i < expr.operands().size(); ++i) {
      const Value operand = of(expr.operands()[i], inputs);
      if (i == 0 && operand.is_known() && expr.is(ir::Op::select))
        return of(expr.operands()[operand.bits != 0 ? 1 : 2], inputs);
      bits[i] = operand.bits;
      token = mix(token, operand.identity());
      is_known = is_known && operand.is_known();
    }
    return {isa::evaluate(expr.op(), expr.operation_type(), bits[0], bits[1], bits[2]), is_known ? 0 : token};
  }
  const ir::Variable& array = program_->variables[expr.variable()];
  Value offset;
  bool is_known = true;
  for (std::size_t d = 0; d < expr.operands().size(); ++d) {
    const Value subscript = of(expr.operands()[d], inputs);
    const Value lower = of(array.dimensions[d].lower, inputs);
    const Value stride = of(array.dimensions[d].stride, inputs);
    offset = {offset.bits + (subscript.bits - lower.bits) * stride.bits,
              mix(offset.token, subscript.identity())};
    is_known = is_known && subscript.is_known() && lower.is_known() && stride.is_known();
  }
  if (!expr.is_read()) return {offset.bits, is_known ? 0 : offset.token};
  inputs |= std::uint64_t{1} << static_cast<unsigned>(expr.variable()) % classes;
  const Value contents = of_variable(expr.variable(), expr.type());
  return {contents.bits, mix(contents.token, offset.token)};
}

std::optional<std::int64_t> Values::known(const Expr& expr) const {
  const Value value = of(expr);
  return value.is_known() ? std::optional(value.integer()) : std::nullopt;
}

void Values::set(const Expr& scalar, Value value) {
  const ir::VariableId id = scalar.variable();
  const ir::Variable& variable = program_->variables[id];
  if (variable.is_array() || variable.has_aliases) return forget(id);
  ++forgotten_;
  assign(id, value);
}

void Values::forget(ir::VariableId variable) {
  assign(variable, {guess_for(variable, program_->variables[variable].type), mix(++forgotten_, variable)});
}

void Values::assign(ir::VariableId variable, Value value) {
  const auto [entry, is_new] = values_.try_emplace(variable, value);
  if (!is_new && std::exchange(entry->second, value) == value) return;
  const unsigned its_class = static_cast<unsigned>(variable) % classes;
  changed_at_[its_class] = ++time_;
  recent_[its_class].emplace(variable, value);
}

void Values::pass(ir::Statements statements) {
  for (const ir::Stmt& stmt : statements) {
    const auto* test = stmt.as<ir::If>();
    const std::optional<std::int64_t> outcome = test != nullptr ? known(test->condition) : std::nullopt;
    if (const auto* assign = stmt.as<ir::Assign>()) {
      // An address counts from the start of its array, which a pointer does not name.
      assign->value.kind() == Expr::Kind::address ? forget(assign->target.variable())
                                                  : set(assign->target, of(assign->value));
    } else if (outcome) {
      pass(*outcome != 0 ? test->then_body : test->else_body);
    } else {
      skip({&stmt, 1});
    }
  }
}

void Values::skip(ir::Statements statements) {
  ir::for_each_stmt(statements, [&](const ir::Stmt& stmt) {
    if (const Expr target = ir::target_of(stmt)) forget(target.variable());
    for (const Expr& input : ir::inputs_of(stmt)) {
      ir::for_each_node(input, [&](const Expr& node) {
        if (node.kind() == Expr::Kind::address) forget(node.variable());
      });
    }
    if (stmt.as<ir::Call>() == nullptr) return;
    for (const auto& [id, value] : values_) {
      const ir::Variable& variable = program_->variables[id];
      if (variable.storage != ir::Storage::local && !variable.is_temporary) forget(id);
    }
  });
}

}  // namespace sf95c::plan
