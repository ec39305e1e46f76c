#include "stream_xform/body/fold.h"

#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include <algorithm>
#include "stream_xform/body/large_terms.h"

namespace sf95c::xform {
namespace {

using ir::Op;

bool is_small_constant(const Node& node) {
  return node.is_invariant() && node.expr.is_constant() &&
         std::abs(isa::real_value(node.type, node.expr.bits())) <= least_large_term(node.type);
}

/// Whether it is abs(term) >= a small constant.
bool is_size_test(const Dataflow& flow, const Node& test, NodeId term) {
  return test.is(Op::greater_equal) && flow[test.operands[0]].is(Op::abs) &&
         flow[test.operands[0]].operands[0] == term && is_small_constant(flow[test.operands[1]]);
}

/// Whether the form of a real term shows it to be so small that no order of such terms overflows a sum.
bool is_small(const Dataflow& flow, NodeId term) {
  const Node& node = flow[term];
  if (node.is(Op::to_f32)) return !isa::is_real(flow.operation_type(term));
  if (node.is(Op::to_f64)) return flow.operation_type(term) != ir::Type::f64;
  if (!node.is(Op::select)) return is_small_constant(node);
  return is_small(flow, node.operands[1]) &&
         (is_size_test(flow, flow[node.operands[0]], node.operands[2]) || is_small(flow, node.operands[2]));
}

/// Rounding keeps the order of values, so an extreme that is rounded is the extreme of the rounded values.
NodeId in_own_precision(Dataflow& flow, NodeId before, NodeId after) {
  const Node node = flow[after];
  const auto is_widened = [&](NodeId id) {
    return flow[id].is(Op::to_f64) && flow[id].operands[0] == before;
  };
  const auto narrowed = [&](NodeId pair) {
    const Node wide = flow[pair];
    std::vector<NodeId> operands = wide.operands;
    for (NodeId& each : operands) each = is_widened(each) ? before : flow.apply(Op::to_f32, {each});
    return flow.apply(wide.op, std::move(operands));
  };
  if (node.is(Op::to_f32)) {
    const Node& extreme = flow[node.operands[0]];
    const bool is_mixed =
        (extreme.is(Op::max) || extreme.is(Op::min)) && std::ranges::any_of(extreme.operands, is_widened);
    return is_mixed ? narrowed(node.operands[0]) : after;
  }
  if (!node.is(Op::select) || node.operands[2] != before) return after;
  const Node& test = flow[node.operands[0]];
  const Node& chosen = flow[node.operands[1]];
  if ((test.is(Op::less) || test.is(Op::greater)) && std::ranges::any_of(test.operands, is_widened) &&
      chosen.is(Op::to_f32) && std::ranges::count(test.operands, chosen.operands[0]) > 0)
    return flow.select(narrowed(node.operands[0]), node.operands[1], before);
  return flow.select(node.operands[0], in_own_precision(flow, before, node.operands[1]), before);
}

/// Follows the chain of nodes from the later value back to the earlier one.
class Folder {
 public:
  Folder(Dataflow& flow, NodeId before)
      : flow_(flow), before_(before), type_(flow[before].type), on_chain_(flow.computed_from(before)) {}

  std::optional<Fold> fold(NodeId after) {
    for (const Op op : {Op::copy, Op::add, Op::multiply, Op::min, Op::max, Op::logical_and, Op::logical_or,
                        Op::bit_and, Op::bit_or, Op::bit_xor}) {
      if (!isa::is_defined(op, type_)) continue;
      op_ = op;
      never_ = flow_.invariant(ir::integer(0));
      identity_ = op == Op::copy ? no_node : flow_.invariant(identity_of(op, type_));
      steps_.clear();
      compares_ = regroups_ = may_overflow_ = may_restart_at_nan_ = false;
      const std::optional<Step> step = step_to(after);
      const bool nan_wins = compares_ && isa::is_real(type_);
      if (!step || (nan_wins && may_restart_at_nan_)) continue;
      return Fold{op,       step->term, step->restart == never_ && op != Op::copy ? no_node : step->restart,
                  nan_wins, regroups_,  may_overflow_};
    }
    return std::nullopt;
  }

 private:
  struct Step {
    NodeId restart = no_node;
    NodeId term = no_node;
    bool has_accumulated = false;  ///< On some way that does not restart.
  };

  std::optional<Step> step_to(NodeId id) {
    if (id == before_) return Step{never_, identity_};
    const Node node = flow_[id];
    if (!on_chain_[id]) {
      may_restart_at_nan_ = may_restart_at_nan_ || !node.is_invariant() || !node.expr.is_constant() ||
                            (isa::is_real(type_) && std::isnan(isa::real_value(type_, node.expr.bits())));
      return Step{flow_.invariant(ir::integer(1)), id};
    }
    if (node.kind != Node::Kind::operation) return std::nullopt;
    if (const auto known = steps_.find(id); known != steps_.end()) return known->second;
    const std::optional<Step> step = node.op != Op::select         ? step_of_operation(node)
                                     : on_chain_[node.operands[0]] ? step_of_comparison(node)
                                                                   : step_of_choice(node);
    return steps_[id] = step;
  }

  std::optional<Step> step_of_operation(const Node& node) {
    if (node.op == Op::subtract && op_ == Op::add && !on_chain_[node.operands[1]])
      return extended(node.operands[0], Op::subtract, node.operands[1]);
    if (node.op != op_ || op_ == Op::copy) return std::nullopt;
    return step_of_pair(node.operands[0], node.operands[1]);
  }

  std::optional<Step> step_of_pair(NodeId a, NodeId b) {
    if (on_chain_[a] == on_chain_[b]) return std::nullopt;
    return on_chain_[a] ? extended(a, op_, b) : extended(b, op_, a);
  }

  std::optional<Step> extended(NodeId chain, Op op, NodeId operand) {
    std::optional<Step> step = step_to(chain);
    if (!step) return step;
    may_overflow_ = may_overflow_ || (op_ == Op::add && isa::is_real(type_) && !is_small(flow_, operand));
    regroups_ = std::exchange(step->has_accumulated, true) || regroups_;
    if (step->term != identity_) {
      step->term = flow_.apply(op, {step->term, operand});
    } else {
      step->term = op == Op::subtract ? flow_.apply(Op::negate, {operand}) : operand;
    }
    return step;
  }

  std::optional<Step> step_of_choice(const Node& node) {
    const std::optional<Step> a = step_to(node.operands[1]);
    const std::optional<Step> b = a ? step_to(node.operands[2]) : std::nullopt;
    if (!a || !b) return std::nullopt;
    const NodeId test = node.operands[0];
    const NodeId term = a->term == no_node   ? b->term
                        : b->term == no_node ? a->term
                                             : flow_.select(test, a->term, b->term);
    return Step{flow_.select(test, a->restart, b->restart), term, a->has_accumulated || b->has_accumulated};
  }

  /// if (x > top) top = x. The old value must be kept when the test fails, as it does for a NaN.
  std::optional<Step> step_of_comparison(const Node& node) {
    const NodeId chosen = node.operands[1];
    const NodeId other = node.operands[2];
    const Node& test = flow_[node.operands[0]];
    if (test.kind != Node::Kind::operation || test.op < Op::less || test.op > Op::greater_equal)
      return std::nullopt;
    const bool chosen_is_left = test.operands == std::vector{chosen, other};
    if ((!chosen_is_left && test.operands != std::vector{other, chosen}) || !on_chain_[other])
      return std::nullopt;
    const bool takes_greater = (test.op >= Op::greater) == chosen_is_left;
    if (op_ != (takes_greater ? Op::max : Op::min)) return std::nullopt;
    compares_ = true;
    return step_of_pair(other, chosen);
  }

  Dataflow& flow_;
  NodeId before_;
  ir::Type type_;
  std::vector<bool> on_chain_;

  // The fold that is being tried.
  Op op_ = Op::copy;
  NodeId identity_ = no_node;
  NodeId never_ = no_node;
  std::map<NodeId, std::optional<Step>> steps_;
  bool compares_ = false;
  bool regroups_ = false;
  bool may_overflow_ = false;
  bool may_restart_at_nan_ = false;
};

}  // namespace

std::optional<Fold> fold_of(Dataflow& flow, NodeId before, NodeId after) {
  if (flow[before].type == ir::Type::f32) after = in_own_precision(flow, before, after);
  return Folder(flow, before).fold(after);
}

ir::Expr identity_of(Op op, ir::Type type) {
  if (isa::is_real(type)) {
    return ir::real(op == Op::add        ? -0.0
                    : op == Op::multiply ? 1.0
                                         : std::numeric_limits<double>::quiet_NaN(),
                    type);
  }
  const isa::Bits sign = isa::Bits{1} << (8 * isa::size_of(type) - 1);
  switch (op) {
    case Op::multiply:
    case Op::logical_and: return ir::integer(1, type);
    case Op::bit_and: return ir::integer(-1, type);
    case Op::min: return ir::constant(type, sign - 1);
    case Op::max: return ir::constant(type, sign);
    default: return ir::integer(0, type);
  }
}

}  // namespace sf95c::xform
