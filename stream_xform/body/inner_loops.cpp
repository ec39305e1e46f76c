#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "stream_xform/body/converter.h"
#include "stream_xform/body/truth.h"

namespace sf95c::xform {

using ir::Expr;
using ir::Op;

/// Under an IF the loop runs all the same. Its writes keep what the elements held, and the IF chooses between
/// its results and the old values.
void Converter::execute_loop(const ir::Stmt& stmt) {
  const ir::Do& loop = *stmt.as<ir::Do>();
  const Expr trips = ir::tidy(ir::trip_count(loop.first, loop.last, loop.step));
  const Slot counter = scalar_slot(loop.counter).value();
  const NodeId taken = path_.value().taken;
  const NodeId first = evaluate(loop.first, taken);
  evaluate(loop.last, taken);  // which notes what the bound reads
  const std::map<Slot, NodeId> entering = path_.value().assigned;
  std::map<Slot, NodeId> after = entering;

  if (trips.integer() != 0) {
    const auto number = static_cast<int>(body_.loops.size());
    body_.loops.push_back({&stmt, scope_.loop, trips});
    std::map<Slot, NodeId> recurrences;
    for (const Slot slot : slots_assigned_in(loop))
      recurrences[slot] = recurrence_from(value_on(path_.value(), slot), number);
    for (const auto& [slot, recurrence] : recurrences) path_.value().assigned[slot] = recurrence;
    path_.value().assigned[counter] = body_.loops[number].counter = flow_.add({.kind = Node::Kind::counter,
                                                                               .type = loop.counter.type(),
                                                                               .operands = {first},
                                                                               .expr = loop.counter,
                                                                               .slope = ir::wide(1),
                                                                               .scope = number,
                                                                               .step = loop.step});
    Scope outside = std::exchange(scope_, {number});
    const int start = position_;
    execute(loop.body);
    // The reads of its next iteration follow all its writes.
    for (BodyAccess& each : body_.accesses) {
      if (each.last_read >= start) each.last_read = position_;
    }
    ++position_;
    if (const std::optional<Slot> mask = mask_of(loop); mask && recurrences.contains(*mask))
      body_.loops[number].mask = recurrences.at(*mask);
    const std::set<ir::VariableId> exposed = ir::exposed_scalars(program_, loop.body);
    for (const auto& [slot, recurrence] : recurrences) {
      if (!is_copied(slot, entering) && accumulates(slot, recurrence, taken)) continue;
      const NodeId next = path_.value().assigned.at(slot);
      const bool is_overwritten = slot.is_scalar && trips.is_constant() &&
                                  !flow_.needed_by({next})[recurrence] &&
                                  !exposed.contains(body_.scalars[slot.index].home.variable()) &&
                                  !body_.scalars[slot.index].home.is_element();
      if (is_overwritten) {
        const NodeId anything = flow_.invariant(ir::constant(flow_[recurrence].type, 0));
        flow_.edit(recurrence).operands = {anything};
      }
      const NodeId result = close_recurrence(recurrence, next);
      if (next != recurrence) after[slot] = result;
    }
    Scope inside = std::exchange(scope_, std::move(outside));
    path_.value().taken = taken;
    if (dc::is_innermost(stmt)) pass_elements_on(inside, loop);
    body_.loops[number].effects = std::move(inside.effects);
    std::vector<NodeId> faults;
    for (const Fault& earlier : scope_.faults) faults.push_back(earlier.occurs);
    for (const Fault& fault : inside.faults) {
      const NodeId before = recurrence_from(flow_.invariant(ir::integer(0)), number);
      location_ = fault.location;
      const NodeId so_far = flow_.either(before, fault.occurs);
      faults.push_back(so_far);
      note_fault(fault.message, close_recurrence(before, so_far));
    }
    let_end_early(number, taken, faults);
    scope_.effects.push_back(flow_.add({.kind = Node::Kind::loop, .access = number, .scope = scope_.loop}));
    scope_.known.clear();
  }
  after[counter] = flow_.invariant(ir::convert(loop.first + trips * loop.step, loop.counter.type()));
  path_.value().assigned = std::move(after);
}

/// The scalar that stands for an exit is tested around the whole body. Where it is false nothing changes, so
/// it stays false.
std::optional<Converter::Slot> Converter::mask_of(const ir::Do& loop) const {
  const auto* mask =
      loop.body.size() == 1 && loop.body.front().is_added ? loop.body.front().as<ir::If>() : nullptr;
  if (mask == nullptr || !mask->else_body.empty()) return std::nullopt;
  Expr test = mask->condition;
  while (test.is(Op::logical_and)) test = test.operands().back();
  return test.is_read() && !test.is_element() ? scalar_slot(test) : std::nullopt;
}

/// After a fault, the values might never let it end.
void Converter::let_end_early(int loop, NodeId taken, const std::vector<NodeId>& faults) {
  const InnerLoop own = body_.loops[loop];
  const std::int64_t trips = own.trips.integer().value_or(plan::thresholds::fewest_tested_iterations);
  if (own.mask == no_node || flow_[own.mask].operands.size() < 2 || !context_.passes.has(Pass::searches) ||
      trips < plan::thresholds::fewest_tested_iterations)
    return;
  if (trips == plan::thresholds::endless_iterations && !body_.approximations.empty()) {
    body_.refuse(
        {fmt::format(
             "the loop at line {} has no bound, and with the clusters' library functions it might never end",
             own.source->location.line),
         "a limit on its iterations would let it run on the clusters"});
  }
  NodeId goes_on = flow_.both(taken, flow_[own.mask].operands[1]);
  for (const NodeId occurs : faults) goes_on = flow_.both(goes_on, flow_.opposite(occurs));
  body_.loops[loop].goes_on = recurrence_from(flow_.invariant(ir::integer(1)), loop);
  const NodeId is_unfinished = close_recurrence(body_.loops[loop].goes_on, goes_on);
  if (trips != plan::thresholds::endless_iterations) return;
  location_ = own.source->location;
  note_fault(fmt::format("this loop has not ended after {} iterations, the most that a kernel runs; if it "
                         "needs more, compile with --disable searches",
                         trips),
             is_unfinished);
}

std::set<Converter::Slot> Converter::slots_assigned_in(const ir::Do& loop) {
  std::set<Slot> slots;
  ir::for_each_stmt(loop.body, [&](const ir::Stmt& stmt) {
    const Expr target = ir::target_of(stmt);
    const NodeId taken = path_.value().taken;
    const auto slot =
        target && !is_sliced(target) ? locate(subscripted(target, taken), taken, true) : std::nullopt;
    if (slot) slots.insert(*slot);
  });
  return slots;
}

NodeId Converter::recurrence_from(NodeId initial, int loop) {
  return flow_.add({.kind = Node::Kind::recurrence,
                    .type = flow_[initial].type,
                    .operands = {initial},
                    .access = loop,
                    .scope = loop});
}

/// Gives its result.
NodeId Converter::close_recurrence(NodeId recurrence, NodeId next) {
  flow_.edit(recurrence).operands.push_back(next);
  const int loop = flow_[recurrence].access;
  body_.loops[loop].recurrences.push_back(recurrence);
  return flow_.add({.kind = Node::Kind::result,
                    .type = flow_[recurrence].type,
                    .operands = {recurrence},
                    .access = loop,
                    .scope = body_.loops[loop].scope});
}

/// Whether another slot holds something that comes of this scalar's first value, and so could undo its terms.
bool Converter::is_copied(Slot slot, const std::map<Slot, NodeId>& values) const {
  return slot.is_scalar && std::ranges::any_of(values, [&](const auto& each) {
           return each.first != slot && flow_.needed_by({each.second})[body_.scalars[slot.index].initial];
         });
}

/// A scalar that enters the loop with what earlier iterations of the body left in it can only be a reduction.
/// Its terms then go straight to the cluster's accumulator. Any other use of it still needs that first value,
/// and so is refused.
bool Converter::accumulates(Slot slot, NodeId recurrence, NodeId taken) {
  if (!slot.is_scalar) return false;
  const NodeId initial = body_.scalars[slot.index].initial;
  const NodeId next = path_.value().assigned.at(slot);
  if (!flow_.needed_by({recurrence})[initial]) return false;
  const std::optional<Fold> fold = fold_of(flow_, recurrence, next);
  const ir::Type type = flow_[initial].type;
  if (!fold || fold->term == no_node || fold->restart != no_node ||
      (fold->op == Op::multiply && isa::is_real(type)))
    return false;
  const NodeId term = flow_.select(taken, fold->term, flow_.invariant(identity_of(fold->op, type)));
  const NodeId effect = flow_.add(
      {.kind = Node::Kind::accumulate, .type = type, .operands = {term}, .offset = -1, .scope = scope_.loop});
  scope_.effects.push_back(effect);
  body_.scalars[slot.index].accumulations.emplace_back(effect, *fold);
  return true;
}

/// Scalar replacement: what an iteration reads first is passed on in the LRFs if the one before has had it.
void Converter::pass_elements_on(Scope& inside, const ir::Do& loop) {
  for (const NodeId id : inside.first_reads) {
    const Element element = body_.elements[flow_[id].access];
    if (!std::ranges::all_of(element.subscripts, [&](NodeId each) { return flow_[each].is_linear(); }))
      continue;
    const Expr ahead = ir::with_value(element.element, loop.counter, loop.counter + loop.step);
    const auto next = std::ranges::find_if(inside.known, [&](const Known& each) {
      const auto is_linear = [&](NodeId subscript) { return flow_[subscript].is_linear(); };
      return each.element.pick == element.pick && std::ranges::all_of(each.element.subscripts, is_linear) &&
             ir::same_element(each.element.element, ahead);
    });
    if (next == inside.known.end()) continue;
    Element first{ir::with_value(element.element, loop.counter, loop.first), {}, element.pick};
    for (const NodeId each : element.subscripts)
      first.subscripts.push_back(
          evaluate(ir::with_value(flow_[each].expr, loop.counter, loop.first), path_.value().taken));
    const NodeId initial = read_element(first);
    flow_.edit(id) = {.kind = Node::Kind::recurrence,
                      .type = first.element.type(),
                      .operands = {initial, next->value},
                      .access = inside.loop,
                      .expr = element.element,
                      .scope = inside.loop};
    body_.loops[inside.loop].recurrences.push_back(id);
    std::erase(inside.effects, id);
  }
}

/// The host tests the range of a linear subscript. Any other is watched, and where the source does not
/// evaluate it, it becomes one that is within the bounds.
Element Converter::in_slice(Element element, NodeId guard) {
  const ir::Variable& array = program_.variables[element.element.variable()];
  const std::size_t picked = first_picked(element);
  for (std::size_t d = 0; d < array.dimensions.size(); ++d) {
    NodeId& subscript = element.subscripts[d];
    const ir::Dimension& bounds = array.dimensions[d];
    const bool is_tested = flow_[subscript].is_linear() && (d < picked || flow_[subscript].is_invariant());
    if (!bounds.upper || (is_tested && !leaves_bounds(flow_[subscript].expr, bounds))) continue;
    const NodeId outside = is_outside(subscript, bounds);
    note_fault(fmt::format("a subscript of {} is out of bounds\n"
                           "keep the subscript within the bounds, or make the array larger",
                           array.name),
               flow_.both(guard, outside));
    const NodeId lower = flow_.invariant(ir::convert(bounds.lower, flow_[subscript].type));
    subscript = flow_.add_operation(Op::select, {outside, lower, subscript});
  }
  if (picked < array.dimensions.size()) pick(element, picked);
  return element;
}

/// Whether the inner loops are sure to take it beyond them, as they may under an IF.
bool Converter::leaves_bounds(const Expr& subscript, const ir::Dimension& bounds) const {
  const dc::Nest loops = body_.loops_around(scope_.loop);
  return std::ranges::any_of(std::array{-1, 1}, [&](int side) {
    const Expr end = dc::extreme(subscript, loops, side);
    return end && ir::is_within(end, bounds).integer() == 0;
  });
}

/// Nothing if they may or may not be.
std::optional<bool> Converter::are_same(const Element& a, const Element& b) const {
  if (a.element.variable() != b.element.variable()) return false;
  if (a.pick != b.pick) return std::nullopt;
  std::optional<bool> answer = true;
  for (std::size_t d = 0; d < a.subscripts.size(); ++d) {
    const Node& one = flow_[a.subscripts[d]];
    const Node& other = flow_[b.subscripts[d]];
    if (&one == &other) continue;
    const auto gap =
        one.is_linear() && other.is_linear() ? ir::constant_difference(one.expr, other.expr) : std::nullopt;
    if (gap.value_or(0) != 0) return false;
    if (!gap) answer.reset();
  }
  return answer;
}

NodeId Converter::add_effect(Node node, const Element& element) {
  node.type = element.element.type();
  node.operands.insert(node.operands.begin(), element.subscripts.begin(), element.subscripts.end());
  node.access = static_cast<int>(body_.elements.size());
  node.scope = scope_.loop;
  body_.elements.push_back(element);
  return scope_.effects.emplace_back(flow_.add(std::move(node)));
}

NodeId Converter::read_element(const Element& element) {
  for (const Known& each : scope_.known) {
    if (are_same(each.element, element) == true) return each.value;
  }
  for (Known& each : scope_.known) {
    if (are_same(each.element, element) != false) each.unseen_write = no_node;
  }
  const bool is_first = std::ranges::none_of(scope_.effects, [&](NodeId id) {
    return flow_[id].kind == Node::Kind::write &&
           are_same(body_.elements[flow_[id].access], element) != false;
  });
  const NodeId value = add_effect({.kind = Node::Kind::read}, element);
  if (is_first) scope_.first_reads.push_back(value);
  scope_.known.push_back({element, value});
  return value;
}

void Converter::write_element(Element element, NodeId value, NodeId guard) {
  element.is_certain = flow_.is_integer(guard, 1);
  if (!element.is_certain) {
    NodeId old = read_element(element);
    // The other branch of an IF may have written it in all other cases.
    if (const Node other = flow_[old];
        other.is(Op::select) && is_always_true(flow_, flow_.either(guard, other.operands[0])))
      old = other.operands[1];
    value = flow_.select(guard, value, old);
  }
  std::erase_if(scope_.known, [&](const Known& each) {
    const std::optional<bool> same = are_same(each.element, element);
    if (same == true) std::erase(scope_.effects, each.unseen_write);
    return same != false;
  });
  scope_.known.push_back(
      {element, value, add_effect({.kind = Node::Kind::write, .operands = {value}}, element)});
}

}  // namespace sf95c::xform
