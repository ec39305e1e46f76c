#include "stream_xform/coarse/grid/places.h"

namespace sf95c::xform::stencil {
namespace {

using ir::Expr;
using ir::Op;

Expr narrow(const Expr& value) {
  return ir::convert(value, ir::Type::i32);
}

/// `first` at the call's first word, and `step` more at each word after it.
NodeId counter(Dataflow& flow, const Expr& first, const Expr& step) {
  const Node wanted{.kind = Node::Kind::counter, .access = 0, .first = narrow(first), .step = narrow(step)};
  for (NodeId id = 0; id < flow.size(); ++id) {
    if (flow[id].kind == wanted.kind && flow[id].first == wanted.first && flow[id].step == wanted.step)
      return id;
  }
  return flow.add(wanted);
}

/// One word's share of a period. Rounding it down loses less than a quarter of it in `longest_call` words.
Expr share_of(const Expr& period) {
  return wide(std::int64_t{1} << 32) / period;
}

NodeId with(Dataflow& flow, Op op, NodeId a, const Expr& b) {
  return flow.add_operation(op, {a, flow.invariant(narrow(b))});
}

/// The word's number in the call, modulo the period.
NodeId remainder(Dataflow& flow, const Expr& period) {
  const NodeId fraction = counter(flow, share_of(period) * wide(3) / wide(4), share_of(period));
  const NodeId upper_half = with(flow, Op::shift_right, fraction, wide(16));
  return with(flow, Op::shift_right, with(flow, Op::multiply, upper_half, period), wide(16));
}

/// Of a number of words by a period, given the remainder.
NodeId quotient(Dataflow& flow, NodeId words, const Expr& period) {
  const NodeId whole = flow.add_operation(Op::subtract, {words, remainder(flow, period)});
  const Expr reciprocal = (wide(1 << 16) + period - wide(1)) / period;
  return with(flow, Op::shift_right, with(flow, Op::multiply, whole, reciprocal), wide(16));
}

}  // namespace

NodeId is_in(Dataflow& flow, const CallPosition& position, int axis, const Interval& points,
             const Expr& holds) {
  const Expr& period = axis == x ? position.pitch : position.slice_words;
  const auto words_before = [&](const Expr& point) {
    const Expr words = (point - position.corner[axis]) * (axis == x ? wide(1) : position.pitch);
    return ir::combine(Op::min, ir::combine(Op::max, words, wide(0)), period);
  };
  const Expr share = share_of(period);
  const Expr first = words_before(points.low);
  const Expr length = ir::select(holds, words_before(points.high + wide(1)) - first, wide(0));

  // The fraction starts afresh at the interval's first word. The sign bit makes the comparison unsigned.
  const Expr sign = wide(std::int64_t{1} << 31);
  const NodeId fraction = counter(flow, sign + share / wide(2) - first * share, share);
  return with(flow, Op::less, fraction,
              sign + ir::combine(Op::max, length * share - share / wide(8), wide(0)));
}

NodeId distance_from_corner(Dataflow& flow, const CallPosition& position, int axis) {
  if (axis == x) return remainder(flow, position.pitch);
  if (axis == y) return quotient(flow, remainder(flow, position.slice_words), position.pitch);
  // In fixed point. A word is worth at least 2^16 units, so rounding its share up never adds a whole one.
  const Expr& period = position.slice_words;
  Expr point = wide(17);
  for (std::int64_t power = 2; power <= longest_call; power *= 2)
    point = point + ir::convert(ir::combine(Op::greater_equal, period, wide(power)), ir::Type::i64);
  const Expr share = (ir::apply(Op::shift_left, {wide(1), narrow(point)}) + period - wide(1)) / period;
  return with(flow, Op::shift_right, counter(flow, wide(0), share), point);
}

}  // namespace sf95c::xform::stencil
