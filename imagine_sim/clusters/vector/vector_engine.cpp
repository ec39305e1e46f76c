#include "imagine_sim/clusters/vector/vector_engine.h"

#include <algorithm>

namespace sf95c::sim {
namespace {

void add_operands(const isa::Microcode& microcode, const isa::RegisterMap& map, RegisterSet& registers) {
  for (const isa::MicroWord& word : microcode.words) {
    for (const isa::MicroOp& op : word.ops) {
      for (int operand = 0; operand < std::ssize(op.registers); ++operand) {
        if (op.registers[operand] != isa::no_register) registers[map.of_operand(op, operand)] = true;
      }
    }
  }
}

bool overlap(const isa::Descriptor& a, const isa::Descriptor& b) {
  return std::max(a.start, b.start) < std::min(a.start + a.length, b.start + b.length);
}

}  // namespace

VectorEngine::VectorEngine(const isa::Program& program, const Machine& machine, ClusterState& state)
    : program_(program), machine_(machine), state_(state), kernels_(program.kernels.size()), workspace_(1) {
  RegisterSet inherited(state.map.size());
  for (std::size_t index = 0; index < kernels_.size(); ++index) {
    const isa::Microcode& microcode = program.kernels[index].microcode.value();
    const std::optional<KernelFlow>& flow = kernels_[index].flow =
        recover_kernel(microcode, state.map, machine);
    flow ? add_kernel_inputs(*flow, inherited) : add_operands(microcode, state.map, inherited);
  }
  for (std::size_t index = 0; index < kernels_.size(); ++index) {
    plan(kernels_[index], program.kernels[index].microcode.value(), inherited);
  }
}

void VectorEngine::plan(Kernel& kernel, const isa::Microcode& microcode, RegisterSet observed) {
  if (!kernel.flow) return;
  const KernelFlow& flow = *kernel.flow;
  add_block_inputs(flow, observed);
  kernel.exchanges = exchange_tables(microcode, machine_);
  kernel.plans.resize(flow.outline.size());
  for (std::size_t block = 0; block < flow.outline.size(); ++block) {
    if (flow.blocks[block].nodes.empty()) continue;
    kernel.plans[block] =
        plan_batches(flow.blocks[block], flow.outline[block], observed, kernel.exchanges, machine_);
    workspace_.resize(std::max(workspace_.size(), kernel.plans[block].workspace_bytes / vector_bytes));
  }
}

bool VectorEngine::evaluate(const Launch& launch, SrfArray& srf) {
  const Kernel& kernel = kernels_[launch.kernel];
  if (!kernel.flow) return false;
  const isa::Microcode& microcode = program_.kernels[launch.kernel].microcode.value();
  count_trips(kernel.flow->outline, launch, machine_.clusters.count, trips_);
  if (!streams_keep_apart(*kernel.flow, microcode, launch)) return false;

  state_.begin_kernel(launch.streams.size());
  streams_.assign(launch.streams.begin(), launch.streams.end());
  auto* const workspace = reinterpret_cast<std::byte*>(workspace_.data());
  run(*kernel.flow, kernel.plans, 0, machine_.clusters.count,
      {machine_, state_, srf, workspace, launch.arguments, microcode, streams_});
  return true;
}

/// Whether every output overwrites only what the kernel has read by then.
bool VectorEngine::streams_keep_apart(const KernelFlow& flow, const isa::Microcode& microcode,
                                      const Launch& launch) const {
  const int count = static_cast<int>(microcode.streams.size());
  const auto is_sequential = [&](int stream) {
    return microcode.streams[stream].kind == isa::KernelStream::Kind::sequential;
  };
  for (int output = 0; output < count; ++output) {
    if (!microcode.streams[output].is_output) continue;
    for (int other = 0; other < count; ++other) {
      if (other == output || !overlap(launch.streams[output], launch.streams[other])) continue;
      if (microcode.streams[other].is_output || !is_sequential(output) || !is_sequential(other)) return false;
      const auto room = static_cast<double>(launch.streams[other].start - launch.streams[output].start);
      if (lead_of_writes(flow, trips_, other, output) * machine_.clusters.count > room) return false;
    }
  }
  return true;
}

/// Tells whether the block ends the loop around it.
bool VectorEngine::run(const KernelFlow& flow, const std::vector<BatchPlan>& plans, int block, int enclosing,
                       const Surroundings& around) const {
  const Trips trips = trips_[block];
  const std::vector<int>& inner_blocks = flow.outline[block].inner;
  if (inner_blocks.empty()) {
    const bool does_anything = trips.count > 0 && !flow.blocks[block].nodes.empty();
    return does_anything && run_block(flow.blocks[block], plans[block], trips, enclosing, around);
  }
  const bool may_end = flow.outline[block].trips.may_end;
  const std::size_t ending = state_.endings.size();
  if (may_end) state_.endings.emplace_back();
  std::int64_t iteration = 0;
  for (bool ends = false; !ends && iteration < trips.count; ++iteration) {
    for (const int inner : inner_blocks)
      ends |= run(flow, plans, inner, trips.active(iteration, enclosing), around);
  }
  if (may_end) state_.endings[ending] = iteration;
  return false;
}

}  // namespace sf95c::sim
