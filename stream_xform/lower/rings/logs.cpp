#include "stream_xform/lower/rings/logs.h"

#include "stream_xform/lower/kernel/kernel_writer.h"

namespace sf95c::xform::stencil {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;

/// It fills its output, since a store reads the padding of its records too. The first word is that which
/// `cluster` has of the input's last round.
KernelDraft draft_of_pick(const Expr& cluster, Type type, const Machine& machine) {
  const std::vector<Reduction> none;
  KernelWriter kernel(none, machine);
  const isa::Bits input = kernel.add_stream({StreamKey::Kind::loaded}, false);
  const isa::Bits output = kernel.add_stream({StreamKey::Kind::stored}, true);
  Value value = kernel.bring_in(ir::integer(0));
  isa::KernelLoop rounds{{isa::TripCount::Source::stream, static_cast<int>(input), 1, true}};
  kernel.copy(rounds.body, kernel.read(rounds.body, input), value);

  // The permutations of a kernel are fixed, so the word travels one bit of the cluster's number at a time.
  Steps& after = kernel.after;
  const Value from = kernel.bring_in(ir::convert(cluster, Type::i32));
  for (int bit = 1; bit < kernel.clusters; bit *= 2) {
    const Value masked =
        kernel.compute(after, Op::bit_and, Type::i32, {from, kernel.bring_in(ir::integer(bit))});
    const Value moves =
        kernel.compute(after, Op::not_equal, Type::i32, {masked, kernel.bring_in(ir::integer(0))});
    const Value other = kernel.exchange(after, value, {isa::Permutation::Kind::butterfly, bit});
    value = kernel.compute(after, Op::select, type, {moves, other, value});
  }
  Steps fill;
  kernel.write(fill, output, value);
  after.emplace_back(kernel.loop_over_output(fill));

  return kernel.finish({std::move(rounds)});
}

/// A loop over the elements that a pass stores.
plan::Origin origin_of_log(ir::VariableId log, RepeatWriter& writer) {
  const Expr step = writer.strips.scalar("step");
  const ir::Stmt& stand_in =
      writer.matrix.adopt(ir::Stmt{ir::Do{step, wide(0), writer.layout.geometry.steps - wide(1), wide(1)},
                                   writer.strips.loop.source->location});
  return {ir::read(log, writer.program.variables[log].type, {step}), {&stand_in}};
}

}  // namespace

void copy_to_slot(int ring, const Expr& word, Type type, int slots, const Expr& step, StageCalls& calls,
                  const Machine& machine) {
  const Expr block = wide(machine.block_words());
  const Expr clusters = wide(machine.clusters.count);
  const Expr start = word / block * block;
  StageSource source;
  source.streams[{StreamKey::Kind::loaded}] = {ring, (word / clusters + wide(1)) * clusters - start, start};
  source.streams[{StreamKey::Kind::stored}] = {slots, block, step * block};
  calls.add(draft_of_pick(ir::combine(Op::remainder, word, clusters), type, machine), std::move(source));
}

void add_log_stores(RepeatWriter& writer) {
  const Machine& machine = writer.strips.context.machine;
  if (writer.layout.slots_of.empty()) return;
  const plan::Axis& strips = writer.strips.loop.axes[1];
  const int last = writer.open(writer.strips.scalar("last"), strips.end - wide(1), strips.origin + wide(1));
  const auto [earlier_steps, depth] = writer.steps_of_pass(last);
  for (const auto& [log, slots] : writer.layout.slots_of) {
    const Type type = writer.program.variables[log].type;
    plan::Transfer store{.is_store = true,
                         .data = {slots, (depth - wide(1)) * wide(machine.block_words()) + wide(1)},
                         .base = ir::address_of(ir::read(log, type, {earlier_steps})),
                         .stride = wide(isa::size_of(type)),
                         .record_words = wide(1),
                         .element_bytes = isa::size_of(type),
                         .dealing = isa::Dealing::padded_to_blocks,
                         .origins = {origin_of_log(log, writer)},
                         .reach = plan::Transfer::Reach::around,
                         .records = depth};
    writer.strips.loop.steps.emplace_back(std::move(store));
  }
  writer.close(last);
}

}  // namespace sf95c::xform::stencil
