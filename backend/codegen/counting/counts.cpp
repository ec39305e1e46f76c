#include "backend/codegen/counting/counts.h"

#include <algorithm>
#include <unordered_set>

#include "core/ir/edit.h"

namespace sf95c::codegen {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;
using ir::wide;

/// Lowering uses one tree several times where the source has it once, as in the parts of a complex product.
using Trees = std::unordered_set<const void*>;

Expr flops_in(const Expr& expr, Trees& seen);

Expr flops_in_choice(const Expr& condition, const Expr& if_true, const Expr& if_false, Trees& seen) {
  const Expr test = flops_in(condition, seen);
  Trees seen_if_true = seen;
  Trees seen_if_false = seen;
  const Expr one = flops_in(if_true, seen_if_true);
  const Expr other = flops_in(if_false, seen_if_false);
  for (const void* tree : seen_if_true) {
    if (seen_if_false.contains(tree)) seen.insert(tree);
  }
  return test + (one == other ? one : ir::select(condition, one, other));
}

Expr flops_in(const Expr& expr, Trees& seen) {
  const std::vector<Expr>& operands = expr.operands();
  if (operands.empty() || !seen.insert(expr.identity()).second) return wide(0);
  if (expr.is(Op::select)) return flops_in_choice(operands[0], operands[1], operands[2], seen);
  Expr sum = wide(expr.kind() == Expr::Kind::operation ? isa::flops(expr.op(), expr.operation_type()) : 0);
  for (const Expr& operand : operands) {
    Expr more = flops_in(operand, seen);

    // A test inside a guarded operand must stay under its guard.
    if (!more.is_constant() && &operand != operands.data()) {
      if (expr.is(Op::logical_and)) more = ir::select(operands[0], more, wide(0));
      if (expr.is(Op::logical_or)) more = ir::select(operands[0], wide(0), more);
    }
    sum = more + sum;
  }
  return sum;
}

void scale_counts(ir::Block& block, const Expr& factor) {
  for (Stmt& stmt : block) {
    if (amount_of(stmt)) std::get<ir::CallRoutine>(stmt.what).arguments = {amount_of(stmt) * factor};
    for (ir::Block* inner : ir::blocks_of(stmt)) scale_counts(*inner, factor);
  }
}

/// Whether the body only sets scalars and counts, and reads nothing that an earlier iteration has set.
bool repeats_itself(const ir::Do& loop, const ir::Program& program, StorageClasses& classes) {
  std::set<ir::VariableId> assigned = {loop.counter.variable()};
  const auto does_more = [&](const Stmt& stmt) {
    const auto* assign = stmt.as<ir::Assign>();
    if (assign == nullptr) return stmt.as<ir::If>() == nullptr && !amount_of(stmt);
    assigned.insert(assign->target.variable());
    return assign->target.is_element();
  };
  if (ir::find_stmt(loop.body, does_more) != nullptr) return false;
  std::set<int> changed;
  for (const ir::VariableId id : assigned) changed.insert(classes.of(id));

  // The bounds are evaluated again at each count, so the body must not change them either.
  std::set<ir::VariableId> read = ir::exposed_scalars(program, loop.body);
  ir::for_each_use(program, loop.body, [&](const Expr& node) {
    if (node.is_element()) read.insert(node.variable());
  });
  const Stmt head{ir::If{ir::trip_count(loop.first, loop.last, loop.step)}};
  ir::for_each_use(program, {&head, 1}, [&](const Expr& node) {
    if (node.is_read()) read.insert(node.variable());
  });
  return std::ranges::none_of(read, [&](ir::VariableId id) { return changed.contains(classes.of(id)); });
}

}  // namespace

Expr flops_of(const Stmt& stmt) {
  Expr sum = wide(0);
  if (ir::is_check(stmt)) return sum;
  Trees seen;
  const auto* call = stmt.as<ir::Call>();
  for (const Expr& input : call != nullptr ? call->arguments : ir::inputs_of(stmt))
    sum = flops_in(input, seen) + sum;
  return sum;
}

Expr amount_of(const Stmt& stmt) {
  const auto* call = stmt.as<ir::CallRoutine>();
  return call != nullptr && call->routine == isa::Routine::count_flops ? call->arguments.front() : Expr{};
}

void append(ir::Block& block, Stmt stmt) {
  if (const Expr amount = amount_of(stmt)) return append_count(block, amount, stmt.location);
  block.push_back(std::move(stmt));
}

void append_count(ir::Block& block, const Expr& amount, ir::Location location) {
  if (amount.integer() == 0) return;
  auto place = block.rbegin();
  while (amount.is_constant() && place != block.rend() && place->as<ir::Assign>() != nullptr) ++place;

  // Only constants are summed, so that no expression grows with the length of the block.
  const Expr earlier = place != block.rend() ? amount_of(*place) : Expr{};
  if (earlier && (earlier.is_constant() || amount.is_constant())) {
    std::get<ir::CallRoutine>(place->what).arguments = {earlier + amount};
  } else {
    block.push_back({ir::CallRoutine{isa::Routine::count_flops, {amount}}, location});
  }
}

std::optional<ir::Block> closed_form(const ir::Do& loop, ir::Location location, const ir::Program& program,
                                     StorageClasses& classes) {
  if (loop.body.empty()) return ir::Block{};
  if (!repeats_itself(loop, program, classes)) return std::nullopt;
  const Expr trips = ir::trip_count(loop.first, loop.last, loop.step);
  if (trips.integer() == 0) return ir::Block{};
  ir::Block once = loop.body;
  scale_counts(once, trips);
  if (trips.is_constant()) return once;
  return ir::Block{{ir::If{ir::combine(Op::greater, trips, wide(0)), std::move(once)}, location}};
}

}  // namespace sf95c::codegen
