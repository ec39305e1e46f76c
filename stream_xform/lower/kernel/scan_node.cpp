#include "stream_xform/lower/kernel/scan_node.h"

#include "stream_xform/lower/kernel/scaled_sums.h"
#include "stream_xform/lower/kernel/scan_kernel.h"

namespace sf95c::xform {
namespace {

using ir::Op;
using ir::Type;

Value sum_segments(KernelLoops& loops, const Reduction& reduction, const ScanRound& plain) {
  KernelWriter& kernel = loops.kernel;
  if (!reduction.may_overflow) return write_segmented_sum(kernel, loops.inside(), plain);
  ScaledSums sums(kernel, plain.type);
  ScanRound scaled = plain;
  scaled.term = sums.scale_term(loops.inside(), plain.term, reduction.regroups);
  scaled.carry = sums.scale(kernel.before, plain.carry);
  const Value value = write_segmented_sum(kernel, loops.inside(), plain);
  return sums.choose(loops.inside(), value, write_segmented_sum(kernel, loops.inside(), scaled));
}

}  // namespace

Value write_scan_node(KernelLoops& loops, const LoopBody& body, const Node& node, Value term, Value restart) {
  KernelWriter& kernel = loops.kernel;
  const ScanRound round = {node.op, node.type, term, restart, kernel.earlier(kernel.before, node.offset)};
  const Reduction& reduction = body.reductions[node.offset];
  if (rounds(node.op, node.type) && !reduction.keeps_order) return sum_segments(loops, reduction, round);
  if (reduction.is_scanned) {
    kernel.deliver(node.offset, [&](Value /*earlier*/) { return round.carry; });
  } else if (node.op == Op::copy && body.flow.is_integer(node.operands[1], 1)) {
    return write_shift(kernel, loops.inside(), round);
  }
  return (reduction.keeps_order ? write_ordered_scan : write_scan)(kernel, loops.inside(), round);
}

/// The carries are lost after a masked round, which is the last.
std::map<NodeId, Value> write_chain(KernelLoops& loops, const LoopBody& body, const ScalarChain& chain,
                                    const std::vector<Values>& inputs) {
  KernelWriter& kernel = loops.kernel;
  Steps& steps = loops.inside();
  std::map<NodeId, Value> carries;
  std::map<NodeId, Value> values;
  for (const int scalar : chain.scalars) {
    const NodeId id = body.scalars[scalar].initial;
    values[id] = kernel.copy(steps, carries[id] = kernel.earlier(kernel.before, body.flow[id].offset));
  }
  std::map<NodeId, Value> own = values;
  const Value number = kernel.across_clusters(ir::integer(0), ir::integer(1));
  for (int cluster = 0; cluster < kernel.clusters; ++cluster) {
    if (cluster > 0) {
      const Value is_own = kernel.compute(kernel.before, Op::equal, Type::i32,
                                          {number, kernel.bring_in(ir::integer(cluster))});
      for (auto& [id, value] : own)
        value = kernel.compute(steps, Op::select, body.flow[id].type, {is_own, values.at(id), value});
    }
    for (std::size_t input = 0; input < inputs.size(); ++input) {
      const Value value = inputs[input][0];
      values[chain.inputs[input]] =
          body.flow[chain.inputs[input]].is_invariant()
              ? value
              : kernel.exchange(steps, value, {isa::Permutation::Kind::broadcast, cluster});
    }
    for (const NodeId id : chain.nodes) {
      std::vector<Value> operands;
      for (const NodeId operand : body.flow[id].operands) operands.push_back(values.at(operand));
      values[id] = kernel.compute(steps, body.flow[id].op, body.flow.operation_type(id), operands);
    }
    std::map<NodeId, Value> next;
    for (const int scalar : chain.scalars)
      next[body.scalars[scalar].initial] = values.at(body.scalars[scalar].final);
    values = std::move(next);
  }
  for (const auto& [id, carry] : carries) kernel.copy(steps, values.at(id), carry);
  return own;
}

void write_ordered_reduction(KernelLoops& loops, int number, const Reduction& reduction, Value term) {
  KernelWriter& kernel = loops.kernel;
  const Value carry = kernel.earlier(kernel.before, number);
  write_ordered_scan(kernel, loops.inside(),
                     {reduction.op, reduction.home.type(), term, isa::no_value, carry});
  kernel.deliver(number, [&](Value /*earlier*/) { return carry; });
}

/// Each cluster keeps its last value with that iteration's number, counted from 1; the highest number wins.
void write_last_value(KernelLoops& loops, int number, const Reduction& reduction, Value value,
                      Value condition) {
  KernelWriter& kernel = loops.kernel;
  const Type type = reduction.home.type();
  Value kept = kernel.bring_in(ir::constant(type, 0));
  Value when = kernel.bring_in(ir::integer(0));
  const Value now = loops.counter(loops.shape.across, ir::integer(1), ir::integer(1), 0);
  kernel.compute(loops.inside(), Op::select, type, {condition, value, kept}, kept);
  kernel.compute(loops.inside(), Op::select, Type::i32, {condition, now, when}, when);
  Steps& after = kernel.after;
  for (int distance = 1; distance < kernel.clusters; distance *= 2) {
    const isa::Permutation butterfly{isa::Permutation::Kind::butterfly, distance};
    const Value other_when = kernel.exchange(after, when, butterfly);
    const Value is_later = kernel.compute(after, Op::greater, Type::i32, {other_when, when});
    kept = kernel.compute(after, Op::select, type, {is_later, kernel.exchange(after, kept, butterfly), kept});
    when = kernel.compute(after, Op::max, Type::i32, {when, other_when});
  }
  kernel.deliver(number, [&](Value earlier) {
    return kernel.compute(after, Op::select, type, {when, kept, earlier});
  });
}

}  // namespace sf95c::xform
