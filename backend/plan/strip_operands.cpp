#include "backend/plan/strip_operands.h"

#include <algorithm>

#include "core/ir/walk.h"

namespace sf95c::plan {

using ir::Expr;

StripOperands::StripOperands(const StripLoop& loop, const ir::Program& program)
    : loop_(loop), program_(program) {
  for (const Axis& axis : loop.axes) {
    const Expr extent = axis.end - axis.begin;
    const Expr full = folded(ir::combine(ir::Op::min, axis.size_when_run(), extent));
    if (full.is_constant()) folded_[numbers_.of(axis.full)] = full;
    if (full.is_constant() && (full == extent || full.integer() == 1) && !loop.stop)
      folded_[numbers_.of(axis.length)] = full;
    for (const Expr& each : {axis.origin, axis.length, axis.number}) varies_[numbers_.of(each)] = true;
  }
  for (const Accumulator& each : loop.accumulators) varies_[numbers_.of(each.home)] = true;
  for (const Repeat& repeat : loop.repeats) {
    varies_[numbers_.of(repeat.counter)] = true;
    for (const ir::Stmt& stmt : repeat.head) varies_[numbers_.of(stmt.as<ir::Assign>()->target)] = true;
  }

  Computed computed;
  for (int step = 0; step < std::ssize(loop.steps); ++step) {
    for (const Repeat& repeat : loop.repeats) {
      if (repeat.first_step == step || repeat.end_step == step) computed.clear();
      if (repeat.first_step != step) continue;
      int& operations = turns_[&repeat] = 3;  // to count, compare and branch
      for (const ir::Stmt& stmt : repeat.head) operations += count(stmt.as<ir::Assign>()->value, computed);
      operations += count(repeat.step, computed);
    }
    if (step > 0 && loop.level_of(loop.steps[step]) != loop.level_of(loop.steps[step - 1])) computed.clear();
    const auto* call = std::get_if<KernelCall>(&loop.steps[step]);
    steps_.push_back(call != nullptr ? Operations{count(*call, computed)}
                                     : count(std::get<Transfer>(loop.steps[step]), computed));
  }
}

Expr StripOperands::folded(const Expr& expr) {
  if (!expr) return expr;
  const int number = numbers_.of(expr);
  if (const auto found = folded_.find(number); found != folded_.end()) return found->second;
  if (expr.operands().empty()) return expr;
  std::vector<Expr> operands;
  for (const Expr& operand : expr.operands()) operands.push_back(folded(operand));
  return folded_[number] = expr.with_operands(std::move(operands));
}

/// A scalar that is a view may be an absent argument, which must not be read early.
bool StripOperands::varies(const Expr& expr) {
  const int number = numbers_.of(expr);
  if (const auto found = varies_.find(number); found != varies_.end()) return found->second;
  const bool may_fault = expr.is_element() ||
                         (expr.is_read() && program_.variables[expr.variable()].storage == ir::Storage::view);
  const auto any_varies = [&](const std::vector<Expr>& parts) {
    return std::ranges::any_of(parts, [&](const Expr& each) { return varies(each); });
  };
  const bool moves = expr.kind() == Expr::Kind::address &&
                     any_varies(ir::descriptor_of(program_.variables[expr.variable()]));
  return varies_[number] = may_fault || moves || any_varies(expr.operands());
}

int StripOperands::count(const Expr& expr, Computed& computed) {
  return expr ? count_folded(folded(expr), computed, false) : 0;
}

int StripOperands::count_folded(const Expr& expr, Computed& computed, bool is_hoisted) {
  if (expr.is_constant() || expr.is_read() || !computed.insert(numbers_.of(expr)).second) return 0;
  if (!is_hoisted && !varies(expr)) {
    invariants_.push_back(expr);
    before_strips_ += count_folded(expr, hoisted_, true);
    return 0;
  }
  const bool is_address = expr.kind() == Expr::Kind::address;
  int operations = is_address || expr.is(ir::Op::to_i64) ? 0 : 1;
  for (const Expr& operand : expr.operands())
    operations +=
        count_folded(operand, computed, is_hoisted) + (is_address && !operand.is_constant() ? 2 : 0);
  return operations;
}

/// Beside its own expressions, code generation picks the copy of the buffer and of the descriptor, and the
/// tags of a buffer that may lie in a resident.
int StripOperands::count(const Stream& stream, Computed& computed) {
  const Buffer& buffer = loop_.buffers[stream.buffer];
  int operations = count(stream.offset, computed) + count(stream.length, computed);
  const bool is_first_use = computed.insert(-1 - stream.buffer).second;
  if (is_first_use && buffer.depth > 1) operations += 3;
  if (!buffer.stay) return operations;
  for (const Expr& each : {buffer.stay->when, buffer.stay->offset, buffer.stay->slot, buffer.stay->turn})
    operations += count(each, computed);
  return operations + (is_first_use && !folded(buffer.stay->when).is_constant() ? 7 : 0);
}

int StripOperands::count(const KernelCall& call, Computed& computed) {
  int operations = 0;
  for (const Stream& stream : call.streams) operations += count(stream, computed);
  for (const Argument& argument : call.arguments) operations += count(argument.value, computed);
  return operations;
}

StripOperands::Operations StripOperands::count(const Transfer& transfer, Computed& computed) {
  Operations operations{count(transfer.is_needed, computed)};
  if (transfer.relay) {
    operations.always += count(transfer.relay->condition, computed);
    Computed inside = computed;
    operations.if_relayed = count(transfer.relay->call, inside);
  }
  Computed apart = computed;
  Computed& inside = transfer.is_needed.is_constant() && !transfer.is_delayed ? computed : apart;
  operations.if_needed = count(transfer.data, inside) +
                         (transfer.indices ? count(*transfer.indices, inside) : 0) +
                         (transfer.address_registers.copies > 1 ? 1 : 0);
  for (const Expr& each : {transfer.base, transfer.stride, transfer.record_words, transfer.index_limit})
    operations.if_needed += count(each, inside);
  return operations;
}

}  // namespace sf95c::plan
