#include "stream_xform/lower/rings/phase_kernels.h"

#include <fmt/format.h>

#include <cmath>

#include "backend/kernel_sched/bounds.h"
#include "backend/plan/thresholds.h"

#include "core/isa/outline.h"
#include "dc_matrix/obstacle.h"
#include "stream_xform/lower/kernel/kernel_builder.h"
#include "stream_xform/lower/kernel/kernel_writer.h"

namespace sf95c::xform::stencil {

using ir::Expr;

/// From a slice's start to the block in which the stream's first word lies.
Expr PhaseKernels::block_of(const RingStream& stream) const {
  const Expr block = wide(machine_.block_words());
  return stream.rows == 0
             ? wide(0)
             : (wide(stream.rows) * schedule_.position.pitch + result_.geometry.margin) / block * block -
                   result_.geometry.margin;
}

Refusal PhaseKernels::add(const Phase& phase, const LoopBody& body, const std::vector<Expr>& starts,
                          const Expr& words) {
  KernelSource source{.shape = {.serial = {{}}}, .body = body};
  for (const RingStream& stream : phase.streams) {
    Port& layout = source.ports.emplace_back();
    layout.ring = stream.field;
    if (stream.rows != 0 && result_.row_unit < machine_.block_words())
      layout.first_round =
          (wide(stream.rows) * schedule_.position.pitch - block_of(stream)) / wide(machine_.clusters.count);
  }
  const WorkList work(source.body);
  std::map<NodeId, int> between;
  std::set<int> overwritten;
  bool needs_old_values = false;
  const auto add_kernel = [&](int begin, int end) -> Refusal {
    KernelDraft draft = best_unrolled([&](int copies) {
      source.shape.unrolled = copies;
      KernelDraft each = build_kernel(source, work, begin, end, machine_, swizzles_);
      for (std::size_t i = 0; i < each.streams.size(); ++i)
        each.graph.streams[i].name = name_of(phase, each.streams[i]);
      return each;
    });
    const std::vector<StreamKey> keys = draft.streams;

    Result<plan::KernelCall> call = calls_.call_of(std::move(draft));
    if (!call) return call.obstacle();
    for (const StreamKey key : keys) {
      if (key.kind == StreamKey::Kind::node) {
        if (!between.contains(key.number)) between[key.number] = result_.add_buffer(name_of(phase, key));
        call->streams.push_back({between.at(key.number), words});
        continue;
      }
      const RingStream& stream = phase.streams[key.number];
      needs_old_values = needs_old_values || overwritten.contains(stream.field);
      const Expr last = words + wide(std::min<std::int64_t>(stream.rows, 0)) * schedule_.position.pitch;
      call->streams.push_back(
          {result_.ring_of.at(stream.field), last - block_of(stream), starts[key.number] + block_of(stream)});
    }
    for (const StreamKey key : keys) {
      if (key.kind == StreamKey::Kind::stored) overwritten.insert(phase.streams[key.number].field);
    }
    result_.loop.steps.emplace_back(std::move(*call));
    return {};
  };
  if (Refusal refusal = split_into_kernels(work, machine_, add_kernel)) return refusal;
  if (needs_old_values) return Obstacle{"a nest needs more streams than one kernel has"};
  return {};
}

/// An interval is a whole number of cycles, which wastes much of a short one. Calls take whole blocks, so
/// an iteration may take several rounds.
KernelDraft PhaseKernels::best_unrolled(const std::function<KernelDraft(int copies)>& draft_of) {
  KernelDraft best = draft_of(1);
  const double port = static_cast<double>(std::ssize(best.streams) * machine_.clusters.count) /
                      machine_.peak_srf_words_per_cycle();
  double cycles = interval_of(best);
  for (int copies = 2; copies * machine_.clusters.count <= machine_.block_words() && cycles > port &&
                       copies * cycles <= plan::thresholds::longest_unrolled_interval;
       copies *= 2) {
    KernelDraft draft = draft_of(copies);
    const double own = interval_of(draft) / copies;
    if (own >= cycles) continue;
    best = std::move(draft);
    cycles = own;
  }
  return best;
}

double PhaseKernels::interval_of(const KernelDraft& draft) {
  if (effort_ == Effort::schedule) {
    const Result<isa::Microcode> code = context_.kernels.of(draft.graph, 0);
    return code ? isa::main_loop(*code)->interval : HUGE_VAL;
  }
  const sched::KernelBounds bounds = sched::bound_kernel(draft.graph, machine_);
  return bounds.misfit.empty() ? bounds.loops.back().interval : HUGE_VAL;
}

std::string PhaseKernels::name_of(const Phase& phase, StreamKey key) const {
  if (key.kind == StreamKey::Kind::node) return fmt::format("value{}", key.number);
  const RingStream& stream = phase.streams[key.number];
  const std::string& name = result_.loop.buffers[result_.ring_of.at(stream.field)].name;
  if (stream.is_output || schedule_.stencil.dimensions == 1) return stream.is_output ? "new " + name : name;
  if (schedule_.stencil.dimensions == 2) return fmt::format("{} row {}", name, stream.slices);
  return fmt::format("{} plane {} row {}", name, stream.slices, stream.rows);
}

}  // namespace sf95c::xform::stencil
