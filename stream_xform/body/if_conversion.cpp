#include "stream_xform/body/if_conversion.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <cmath>
#include <limits>
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "core/ir/quote.h"
#include "stream_xform/body/converter.h"
#include "stream_xform/body/recipes.h"
#include "stream_xform/body/support.h"

namespace sf95c::xform {

using ir::Expr;
using ir::Op;

namespace {

/// Of a real power of two, so that a product by it has the bits of the quotient. Absent for any other value.
Expr exact_reciprocal(const Node& divisor) {
  if (!divisor.is_invariant() || !divisor.expr.is_constant() || !isa::is_real(divisor.type)) return {};
  const double value = isa::real_value(divisor.type, divisor.expr.bits());
  int exponent = 0;
  const bool is_power = std::abs(std::frexp(value, &exponent)) == 0.5 &&
                        std::abs(exponent) < -std::numeric_limits<float>::min_exponent;
  return is_power ? ir::real(1 / value, divisor.type) : Expr{};
}

}  // namespace

Converter::Converter(const Context& context, const dc::Nest& loops, const ir::Changes& changes,
                     const Conversion& conversion)
    : context_(context),
      program_(context.program),
      loops_(loops),
      loop_(*loops.back()->as<ir::Do>()),
      changes_(changes),
      conversion_(conversion),
      flow_(body_.flow) {}

LoopBody Converter::run() {
  body_.privates = conversion_.privates;
  for (const ir::Stmt* loop : loops_) {
    const Expr& counter = loop->as<ir::Do>()->counter;
    flow_.add({.kind = Node::Kind::counter, .type = counter.type(), .expr = counter, .slope = ir::wide(1)});
  }
  ir::for_each_stmt(loop_.body, [&](const ir::Stmt& stmt) { survey(stmt); });
  if (body_.obstacle) return std::move(body_);
  path_ = Path{flow_.invariant(ir::integer(1))};
  if (may_end_early_) body_.exit = flow_.invariant(ir::integer(0));
  execute(loop_.body);
  if (!path_) body_.refuse({"it always ends in its first iteration"});
  if (body_.obstacle) return std::move(body_);
  if (may_end_early_) spare_later_elements();
  for (const auto& [slot, value] : path_.value().assigned) {
    (slot.is_scalar ? body_.scalars[slot.index].final : body_.accesses[slot.index].stored) = value;
  }
  for (const Fault& fault : scope_.faults) watch(fault);
  body_.effects = std::move(scope_.effects);
  require_indices_ahead();
  return std::move(body_);
}

/// Finds the scalars, the labels, and the statements that no kernel can have.
void Converter::survey(const ir::Stmt& stmt) {
  if (const auto* call = stmt.as<ir::CallRoutine>()) {
    const bool ends = call->routine >= isa::Routine::stop && call->routine <= isa::Routine::fail;
    if (!ends || !may_search())
      body_.refuse(
          {ends ? "it may stop the program" : "it allocates memory or works on text", {}, {stmt.location}});
    may_end_early_ = true;
  } else if (const Expr target = ir::target_of(stmt)) {
    const bool stays =
        std::ranges::all_of(target.operands(), [&](const Expr& each) { return changes_.is_invariant(each); });
    if (stays && !is_sliced(target) && !scalar_slot(target)) {
      const NodeId initial = flow_.add({.kind = Node::Kind::carried, .type = target.type(), .expr = target});
      body_.scalars.push_back({target, initial, initial});
    }
  } else if (const auto* label = stmt.as<ir::Label>()) {
    passed_.insert(label->id);
  } else if (stmt.as<ir::Jump>() != nullptr && passed_.contains(stmt.as<ir::Jump>()->target)) {
    body_.refuse({"it jumps back, so it holds a loop that is made of GO TO",
                  "written as a DO with a counter, that inner loop could be streamed",
                  {stmt.location}});
  } else if (stmt.as<ir::Return>() != nullptr ||
             (stmt.as<ir::Jump>() != nullptr && !has_label(stmt.as<ir::Jump>()->target))) {
    if (!may_search()) {
      body_.refuse(
          {"it may end early, and a kernel runs all its iterations",
           "a loop that runs to its end, with the test in a reduction such as ANY, could be streamed",
           {stmt.location}});
    }
    may_end_early_ = true;
  }
}

bool Converter::may_search() const {
  return conversion_.is_irregular && context_.passes.has(Pass::searches);
}

bool Converter::has_label(ir::LabelId id) const {
  return ir::find_stmt(loop_.body, [id](const ir::Stmt& each) {
           return each.as<ir::Label>() != nullptr && each.as<ir::Label>()->id == id;
         }) != nullptr;
}

/// The host runs this iteration again, so it needs the scalars that the path has not yet assigned.
void Converter::leave() {
  body_.exit = flow_.either(body_.exit, path_.value().taken);
  const std::set<ir::VariableId> exposed = ir::exposed_scalars(program_, loop_.body);
  for (int number = 0; number < std::ssize(body_.scalars); ++number) {
    Scalar& scalar = body_.scalars[number];
    scalar.is_needed = scalar.is_needed || !path_.value().assigned.contains({true, number}) ||
                       exposed.contains(scalar.home.variable());
  }
  path_.reset();
  ++jumps_;
}

void Converter::spare_later_elements() {
  const Expr stopped =
      context_.program.scalar(context_.program.add({.name = "stopped", .is_temporary = true}));
  const NodeId before = flow_.add({.kind = Node::Kind::carried, .expr = stopped});
  body_.scalars.push_back({.home = stopped,
                           .initial = before,
                           .final = flow_.either(before, body_.exit),
                           .start = ir::integer(0)});
  body_.goes_on = flow_.opposite(body_.scalars.back().final);
  for (auto& [slot, value] : path_.value().assigned) {
    if (slot.is_scalar) continue;
    value = flow_.select(body_.goes_on, value, value_on({}, slot));
  }
}

void Converter::note_fault(std::string message, NodeId occurs) {
  std::vector<Fault>& faults = scope_.faults;
  if (!faults.empty() && faults.back().location == location_ && faults.back().message == message) {
    faults.back().occurs = flow_.either(faults.back().occurs, occurs);
  } else {
    faults.push_back({location_, std::move(message), occurs});
  }
}

void Converter::watch(const Fault& fault) {
  const Expr home =
      context_.program.scalar(context_.program.add({.name = "has_fault", .is_temporary = true}));
  const NodeId before = flow_.add({.kind = Node::Kind::carried, .expr = home});
  body_.scalars.push_back(
      {.home = home, .initial = before, .final = flow_.either(before, fault.occurs), .is_needed = true});
  body_.watches.push_back({home, home, fault.location, fault.message});
}

/// The clusters never trap, so the host must learn of a zero in another way.
void Converter::check_divisor(NodeId& divisor, NodeId guard) {
  const Node node = flow_[divisor];
  if (node.is_invariant()) {
    // It has the same value, but is not safe to evaluate if that is zero, which leaves the loop to the
    // host.
    if (node.expr.integer().value_or(0) == 0)
      divisor = flow_.invariant(
          ir::select(is_not_zero(node.expr), node.expr, ir::integer(1, node.type) / node.expr));
    return;
  }
  const NodeId is_zero =
      flow_.both(guard, flow_.apply(Op::equal, {divisor, flow_.invariant(ir::integer(0, node.type))}));
  if (may_end_early_) {
    body_.exit = flow_.either(body_.exit, is_zero);
  } else {
    note_fault("integer division by zero\ntest the divisor before dividing by it", is_zero);
  }
}

void Converter::execute(const ir::Block& block) {
  for (const ir::Stmt& stmt : block) {
    location_ = stmt.location;
    if (const auto* label = stmt.as<ir::Label>()) {
      for (Path& jump : waiting_[label->id]) join(jump.taken, std::move(jump));
    } else if (!path_) {
      continue;
    } else if (const auto* assign = stmt.as<ir::Assign>()) {
      execute_assignment(*assign);
    } else if (const auto* test = stmt.as<ir::If>()) {
      execute_test(*test);
    } else if (stmt.as<ir::Do>() != nullptr) {
      execute_loop(stmt);
    } else {
      const auto* jump = stmt.as<ir::Jump>();
      if (jump == nullptr || !has_label(jump->target)) {
        leave();
        continue;
      }
      waiting_[jump->target].push_back(std::move(*path_));
      path_.reset();
      ++jumps_;
    }
  }
}

void Converter::execute_test(const ir::If& test) {
  const Path before = path_.value();
  const NodeId condition = evaluate(test.condition, before.taken);
  const int jumps_before = jumps_;
  path_->taken = flow_.both(before.taken, condition);
  execute(test.then_body);
  std::optional<Path> if_true = std::exchange(path_, before);
  path_->taken = flow_.both(before.taken, flow_.opposite(condition));
  execute(test.else_body);
  if (if_true) join(condition, std::move(*if_true));
  if (jumps_ == jumps_before) path_->taken = before.taken;
}

/// Merges `other` into the present path; `chooses_other` tells them apart.
void Converter::join(NodeId chooses_other, Path&& other) {
  if (!path_) {
    path_ = std::move(other);
    return;
  }
  std::set<Slot> slots;
  for (const auto& entry : other.assigned) slots.insert(entry.first);
  for (const auto& entry : path_->assigned) slots.insert(entry.first);
  for (const Slot slot : slots) {
    const NodeId theirs = value_on(other, slot);
    path_->assigned[slot] = flow_.select(chooses_other, theirs, value_on(*path_, slot));
  }
  path_->taken = flow_.either(other.taken, path_->taken);
}

NodeId Converter::value_on(const Path& path, Slot slot) {
  if (const auto found = path.assigned.find(slot); found != path.assigned.end()) return found->second;
  if (slot.is_scalar) return body_.scalars[slot.index].initial;
  BodyAccess& access = body_.accesses[slot.index];
  if (access.is_indexed() && access.first_write >= 0 && !conversion_.is_irregular)
    body_.refuse(conditional_scatter(access.element, program_));
  if (access.loaded == no_node) {
    Node node{.kind = Node::Kind::load, .type = access.element.type(), .access = slot.index};
    if (access.is_indexed()) {
      node.kind = Node::Kind::gather;
      node.operands = {access.index};
      node.scope = flow_[access.index].scope;
    }
    access.loaded = flow_.add(std::move(node));
  }
  return access.loaded;
}

void Converter::execute_assignment(const ir::Assign& assign) {
  const NodeId taken = path_.value().taken;
  const NodeId value = evaluate(assign.value, taken);
  const Element target = subscripted(assign.target, taken);
  if (is_sliced(assign.target)) return write_element(in_slice(target, taken), value, taken);
  const std::optional<Slot> slot = locate(target, taken, true);
  if (!slot) {
    return body_.refuse(
        {fmt::format("every iteration writes the same element, {}", ir::to_source(assign.target, program_)),
         "a scalar in its place could be reduced",
         {assign.target.location()}});
  }
  if (!slot->is_scalar && body_.accesses[slot->index].first_write < 0) {
    body_.accesses[slot->index].first_write = position_++;
  }
  path_->assigned[*slot] = value;
}

/// `guard` is whether the source evaluates the expression in this iteration.
NodeId Converter::evaluate(const Expr& expr, NodeId guard) {
  if (expr.is_constant()) return flow_.invariant(expr);
  if (expr.is_read()) return evaluate_read(expr, guard);
  if (expr.kind() == Expr::Kind::address) {
    body_.refuse({"it computes addresses"});
    return flow_.invariant(expr);
  }
  std::vector<NodeId> operands;
  for (const Expr& operand : expr.operands()) {
    NodeId inner = guard;
    if (!operands.empty() && (expr.is(Op::select) || expr.is(Op::logical_and) || expr.is(Op::logical_or))) {
      const bool if_false = expr.is(Op::logical_or) || operands.size() == 2;
      inner = flow_.both(guard, if_false ? flow_.opposite(operands[0]) : operands[0]);
    }
    operands.push_back(evaluate(operand, inner));
  }
  if ((expr.is(Op::divide) || expr.is(Op::remainder)) && !isa::is_real(expr.type()) &&
      !(flow_[operands[0]].is_invariant() && flow_[operands[1]].is_invariant()))
    check_divisor(operands[1], guard);
  if (const Expr factor = expr.is(Op::divide) && context_.passes.has(Pass::division)
                              ? exact_reciprocal(flow_[operands[1]])
                              : Expr{})
    return flow_.apply(Op::multiply, {operands[0], flow_.invariant(factor)});
  const plan::Recipe recipe = recipe_for(expr, operands);
  if (recipe.empty()) return flow_.apply(expr.op(), std::move(operands));
  if (isa::is_real(expr.type())) body_.approximations.push_back({expr, recipe});
  return plan::follow(
      recipe, operands, [&](const Expr& constant) { return flow_.invariant(constant); },
      [&](Op op, std::vector<NodeId> inputs) { return flow_.apply(op, std::move(inputs)); });
}

plan::Recipe Converter::recipe_for(const Expr& expr, const std::vector<NodeId>& operands) const {
  if (std::ranges::all_of(operands, [&](NodeId id) { return flow_[id].is_invariant(); })) return {};
  if (isa::is_real(expr.type())) {
    return context_.passes.has(Pass::functions) && !context_.strict_fp
               ? function_recipe(expr.op(), expr.type())
               : plan::Recipe{};
  }
  const Node& divisor = flow_[operands.back()];
  const bool is_by_constant =
      (expr.is(Op::divide) || expr.is(Op::remainder)) && divisor.is_invariant() && divisor.expr.is_constant();
  return is_by_constant && context_.passes.has(Pass::division) ? division_recipe(expr.op(), divisor.expr)
                                                               : plan::Recipe{};
}

NodeId Converter::evaluate_read(const Expr& read, NodeId guard) {
  for (NodeId counter = 0; counter < std::ssize(loops_); ++counter) {
    if (read == flow_[counter].expr) return counter;
  }
  const Element element = subscripted(read, guard);
  if (is_sliced(read) && !is_gathered(element)) return read_element(in_slice(element, guard));
  const std::optional<Slot> slot = locate(element, guard, false);
  if (!slot) return flow_.invariant(body_.fixed_reads.back());
  if (!slot->is_scalar) body_.accesses[slot->index].last_read = position_++;
  return value_on(path_.value(), *slot);
}

LoopBody convert_body(const Context& context, const dc::Nest& loops, const ir::Changes& changes,
                      const Conversion& conversion) {
  return Converter(context, loops, changes, conversion).run();
}

}  // namespace sf95c::xform
