#include "backend/codegen/expression_emitter.h"

#include <algorithm>

namespace sf95c::codegen {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;
using isa::no_operand;
using isa::Operand;

isa::Charge operation_charge(Price price) {
  return price == Price::all ? isa::Charge::operation : isa::Charge::none;
}

isa::Charge access_charge(const Expr& element, Price price) {
  return price != Price::free && element.is_element() ? isa::Charge::access : isa::Charge::none;
}

/// A scalar in memory may fault too: it may be an optional argument that is absent.
bool may_fault(const Expr& expr, const ir::Program& program) {
  if (expr.is_read())
    return expr.is_element() || program.variables[expr.variable()].storage == ir::Storage::view;
  if ((expr.is(Op::divide) || expr.is(Op::remainder)) && !isa::is_real(expr.type())) return true;
  return std::ranges::any_of(expr.operands(),
                             [&](const Expr& operand) { return may_fault(operand, program); });
}

/// Whether it is, or may select, the address of an element of an array.
bool has_subscripts(const Expr& expr, const ir::Program& program) {
  if (expr.is(Op::select))
    return has_subscripts(expr.operands()[1], program) || has_subscripts(expr.operands()[2], program);
  return expr.kind() == Expr::Kind::address &&
         std::ssize(expr.operands()) > program.variables[expr.variable()].first_subscript();
}

}  // namespace

void ExpressionEmitter::receive(ir::VariableId parameter, Operand source) {
  if (layout_.lives_in_register(parameter)) {
    registers_[parameter] = source;
  } else {
    store(program_.scalar(parameter), source);
  }
}

Operand ExpressionEmitter::register_of(ir::VariableId id) {
  const auto [entry, is_new] = registers_.try_emplace(id, no_operand);
  if (is_new) entry->second = code_.new_register();
  return entry->second;
}

Operand ExpressionEmitter::compute(Op op, Type type, std::array<Operand, 3> operands, Price price) {
  const Operand result = code_.scratch_register();
  code_.emit(isa::Compute{op, type, result, operands}, operation_charge(price));
  return result;
}

Operand ExpressionEmitter::value(const Expr& expr, Price price) {
  if (!expr) return no_operand;
  if (expr.is_constant()) return code_.constant(expr.type(), expr.bits());
  if (expr.is_read() && layout_.lives_in_register(expr.variable())) return register_of(expr.variable());
  if (expr.kind() == Expr::Kind::address) return address(expr, price);
  if (expr.is(Op::to_i64) && !isa::is_real(expr.operation_type())) return value(expr.operands()[0], price);
  const Operand result = code_.scratch_register();
  value_into(result, expr, price);
  return result;
}

/// `result` is written last, so the expression may read it.
void ExpressionEmitter::value_into(Operand result, const Expr& expr, Price price) {
  const Assembler::Scope scope(code_);
  const std::vector<Expr>& operands = expr.operands();
  if (expr.is_read() && !layout_.lives_in_register(expr.variable())) {
    code_.emit(isa::Load{expr.type(), result, address(expr, price)}, access_charge(expr, price));
  } else if (expr.kind() != Expr::Kind::operation) {
    code_.emit(isa::Compute{Op::copy, expr.type(), result, {value(expr, price), no_operand, no_operand}});
  } else if (expr.is(Op::select)) {
    choose_into(result, {operands[0], operands[1], operands[2]}, price);
  } else if (expr.is(Op::logical_and) && may_fault(operands[1], program_)) {
    choose_into(result, {operands[0], operands[1], ir::integer(0)}, price);
  } else if (expr.is(Op::logical_or) && may_fault(operands[1], program_)) {
    choose_into(result, {operands[0], ir::integer(1), operands[1]}, price);
  } else {
    isa::Compute instruction{expr.op(), expr.operation_type(), result};
    for (std::size_t i = 0; i < operands.size(); ++i) instruction.operands.at(i) = value(operands[i], price);
    code_.emit(instruction, operation_charge(price));
  }
}

/// A select that evaluates only what it chooses.
void ExpressionEmitter::choose_into(Operand result, const std::array<Expr, 3>& choice, Price price) {
  const int otherwise = code_.new_label();
  const int done = code_.new_label();
  code_.emit(isa::Branch{value(choice[0], price), false, otherwise}, operation_charge(price));
  value_into(result, choice[1], price);
  code_.emit(isa::Jump{done});
  code_.bind(otherwise);
  value_into(result, choice[2], price);
  code_.bind(done);
}

Operand ExpressionEmitter::base_address(ir::VariableId id, std::int64_t offset) {
  const ir::Variable& variable = program_.variables[id];
  if (variable.storage == ir::Storage::global) return code_.integer(layout_.address_of_global(id) + offset);
  if (variable.storage == ir::Storage::view) return value(variable.base + ir::integer(offset, Type::i64));
  const auto [entry, is_new] = frame_offsets_.try_emplace(id, 0);
  if (is_new) entry->second = code_.reserve_frame(plan::storage_bytes(variable));
  const Operand start = code_.scratch_register();
  code_.emit(isa::FrameAddress{start, entry->second});
  return offset == 0 ? start : compute(Op::add, Type::i64, {start, code_.integer(offset), no_operand});
}

/// base + the sum of (subscript - lower) * stride, with the constant part of the sum added to the base. That
/// of a read is part of the price of the access.
Operand ExpressionEmitter::address(const Expr& element, Price price) {
  const ir::Variable& variable = program_.variables[element.variable()];
  if (element.is_read()) price = std::min(price, Price::accesses);
  const auto is_constant = [](const ir::Dimension& each) {
    return each.lower.is_constant() && each.stride.is_constant();
  };
  const auto is_folded = [&](int d) {
    return !element.is_read() && is_constant(variable.dimensions.at(d)) &&
           element.operands()[d].is_constant();
  };
  isa::Bits offset = 0;
  for (int d = 0; d < std::ssize(variable.dimensions); ++d) {
    const ir::Dimension& dimension = variable.dimensions[d];
    if (is_constant(dimension)) offset -= dimension.lower.bits() * dimension.stride.bits();
    if (d < std::ssize(element.operands()) && is_folded(d))
      offset += element.operands()[d].bits() * dimension.stride.bits();
  }
  Operand sum = base_address(element.variable(), static_cast<std::int64_t>(offset));
  for (int d = 0; d < std::ssize(element.operands()); ++d) {
    if (is_folded(d)) continue;
    const ir::Dimension& dimension = variable.dimensions.at(d);
    Operand index = value(element.operands()[d], price);
    const Operand lower = value(dimension.lower);
    if (element.is_read()) check_subscript(variable, d, index, lower);
    if (!is_constant(dimension)) index = compute(Op::subtract, Type::i64, {index, lower, no_operand}, price);
    sum = compute(Op::multiply_add, Type::i64, {index, value(dimension.stride), sum}, price);
  }
  return sum;
}

void ExpressionEmitter::check_subscript(const ir::Variable& array, int dimension, Operand index,
                                        Operand lower) {
  const Expr& upper = array.dimensions.at(dimension).upper;
  if (!upper) return;
  const int number = dimension + 1 - array.first_subscript();
  // The bounds of an array that is never allocated have become constants, which would mean a fixed shape.
  const bool may_be_unallocated = array.storage == ir::Storage::view && upper.integer() == 0;
  const Operand last = may_be_unallocated
                           ? compute(Op::copy, upper.type(), {value(upper), no_operand, no_operand})
                           : value(upper);
  code_.emit(isa::CheckBounds{index, lower, last, number == 0 ? "the parts of one " + array.name : array.name,
                              std::max(number, 1)});
}

void ExpressionEmitter::check_subscripts(const Expr& address) {
  if (!has_subscripts(address, program_)) return;
  const Assembler::Scope scope(code_);
  const std::vector<Expr>& operands = address.operands();
  if (address.is(Op::select)) {
    for (const bool holds : {true, false}) {
      const Expr& chosen = operands[holds ? 1 : 2];
      if (!has_subscripts(chosen, program_)) continue;
      const int done = code_.new_label();
      code_.emit(isa::Branch{value(operands[0]), !holds, done});
      check_subscripts(chosen);
      code_.bind(done);
    }
    return;
  }
  const ir::Variable& array = program_.variables[address.variable()];
  for (int d = array.first_subscript(); d < std::ssize(operands); ++d) {
    const Operand index = value(operands[d]);
    check_subscript(array, d, index, value(array.dimensions.at(d).lower));
  }
}

void ExpressionEmitter::assign(const Expr& target, const Expr& source, Price price) {
  const Assembler::Scope scope(code_);
  if (layout_.lives_in_register(target.variable())) {
    value_into(register_of(target.variable()), source, price);
  } else {
    store(target, value(source, price), price);
  }
}

void ExpressionEmitter::store(const Expr& target, Operand source, Price price) {
  const Assembler::Scope scope(code_);
  if (layout_.lives_in_register(target.variable())) {
    code_.emit(isa::Compute{
        Op::copy, target.type(), register_of(target.variable()), {source, no_operand, no_operand}});
  } else {
    code_.emit(isa::Store{target.type(), address(target, price), source}, access_charge(target, price));
  }
}

void ExpressionEmitter::update(const Expr& scalar, Op op, Operand operand) {
  const Assembler::Scope scope(code_);
  const Operand current = value(scalar);
  code_.emit(isa::Compute{op, scalar.type(), current, {current, operand, no_operand}});
  if (!layout_.lives_in_register(scalar.variable())) store(scalar, current);
}

}  // namespace sf95c::codegen
