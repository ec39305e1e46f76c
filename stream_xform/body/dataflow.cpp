#include "stream_xform/body/dataflow.h"

#include <algorithm>
#include <utility>

#include "backend/plan/thresholds.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;

int tree_size(const Expr& expr) {
  int size = 0;
  ir::for_each_node(expr, [&](const Expr&) { ++size; });
  return size;
}

}  // namespace

NodeId Dataflow::add(Node node) {
  if (node.kind == Node::Kind::operation) {
    for (const NodeId operand : node.operands) node.scope = std::max(node.scope, nodes_[operand].scope);
  }
  nodes_.push_back(std::move(node));
  return size() - 1;
}

Node invariant_node(const Expr& value) {
  const Expr slope = isa::is_real(value.type()) ? Expr{} : ir::integer(0, Type::i64);
  return {.type = value.type(), .expr = value, .slope = slope, .size = tree_size(value)};
}

NodeId Dataflow::invariant(const Expr& value) {
  for (const NodeId id : invariants_) {
    if (nodes_[id].expr == value) return id;
  }
  invariants_.push_back(add(invariant_node(value)));
  return invariants_.back();
}

NodeId Dataflow::simplify(Op op, const std::vector<NodeId>& operands) const {
  if (op == Op::select) {
    const Node& condition = nodes_[operands[0]];
    if (condition.is_invariant() && condition.expr.is_constant())
      return operands[condition.expr.bits() != 0 ? 1 : 2];
    // As of an IF within another, whose condition is part of its own.
    const Node& inner = nodes_[operands[1]];
    const bool is_implied = inner.is(Op::select) && inner.operands[2] == operands[2] &&
                            nodes_[inner.operands[0]].is(Op::logical_and) &&
                            nodes_[inner.operands[0]].operands[0] == operands[0];
    return operands[1] == operands[2] || is_implied ? operands[1] : no_node;
  }
  if (op == Op::subtract && is_integer(operands[1], 0)) return operands[0];
  const bool zero_is_neutral = op == Op::add || op == Op::logical_or;
  if (zero_is_neutral || op == Op::multiply || op == Op::logical_and) {
    for (const int side : {0, 1}) {
      if (is_integer(operands[side], zero_is_neutral ? 0 : 1)) return operands[1 - side];
    }
  }
  return no_node;
}

Expr Dataflow::slope_of(Op op, const std::vector<NodeId>& operands) const {
  if (!std::ranges::all_of(operands, [&](NodeId id) { return nodes_[id].is_linear(); })) return {};
  const Node& a = nodes_[operands.front()];
  const Node& b = nodes_[operands.back()];
  switch (op) {
    case Op::add: return a.slope + b.slope;
    case Op::subtract: return a.slope - b.slope;
    case Op::negate: return ir::apply(Op::negate, {a.slope});
    case Op::multiply:
      return a.is_invariant() ? a.expr * b.slope : b.is_invariant() ? b.expr * a.slope : Expr{};
    case Op::to_i32:
    case Op::to_i64: return a.slope;
    default: return {};
  }
}

NodeId Dataflow::apply(Op op, std::vector<NodeId> operands) {
  if (const NodeId simpler = simplify(op, operands); simpler != no_node) return simpler;
  if (const auto known = operations_.find({op, operands}); known != operations_.end()) return known->second;

  Node node{.kind = Node::Kind::operation, .op = op, .operands = operands};
  node.type = isa::result_type(op, nodes_[operands[op == Op::select ? 1 : 0]].type);
  std::vector<Expr> closed_forms;
  for (const NodeId id : operands) {
    node.size = std::min(node.size + nodes_[id].size, plan::thresholds::largest_closed_form);
    closed_forms.push_back(nodes_[id].expr);
  }
  if (node.size < plan::thresholds::largest_closed_form) {
    if (std::ranges::all_of(operands, [&](NodeId id) { return nodes_[id].is_invariant(); })) {
      return invariant(ir::apply(op, std::move(closed_forms)));
    }
    node.slope = slope_of(op, operands);
    if (node.slope) node.expr = ir::apply(op, std::move(closed_forms));
  }
  return operations_[{op, std::move(operands)}] = add(std::move(node));
}

NodeId Dataflow::add_operation(Op op, std::vector<NodeId> operands) {
  const auto [entry, is_new] = operations_.try_emplace({op, operands});
  const Type type = isa::result_type(op, nodes_[operands[op == Op::select ? 1 : 0]].type);
  if (is_new)
    entry->second =
        add({.kind = Node::Kind::operation, .type = type, .op = op, .operands = std::move(operands)});
  return entry->second;
}

Type Dataflow::operation_type(NodeId id) const {
  return nodes_[nodes_[id].operands[nodes_[id].op == Op::select ? 1 : 0]].type;
}

std::vector<bool> Dataflow::needed_by(const std::vector<NodeId>& roots) const {
  std::vector<bool> needed(nodes_.size());
  for (std::vector<NodeId> pending = roots; !pending.empty();) {
    const NodeId id = pending.back();
    pending.pop_back();
    if (id == no_node || needed[id]) continue;
    needed[id] = true;
    pending.insert(pending.end(), nodes_[id].operands.begin(), nodes_[id].operands.end());
  }
  return needed;
}

std::vector<bool> Dataflow::computed_from(NodeId source) const {
  std::vector<bool> marks(nodes_.size());
  marks[source] = true;
  const auto is_marked = [&](NodeId id) { return marks[id]; };
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (NodeId id = 0; id < size(); ++id) {
      if (!marks[id] && std::ranges::any_of(nodes_[id].operands, is_marked)) marks[id] = has_grown = true;
    }
  }
  return marks;
}

}  // namespace sf95c::xform
