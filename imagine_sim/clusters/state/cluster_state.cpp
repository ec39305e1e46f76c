#include "imagine_sim/clusters/state/cluster_state.h"

#include <algorithm>

namespace sf95c::sim {

ClusterState::ClusterState(const Machine& machine)
    : map(machine),
      registers(machine, map.size()),
      scratchpad(machine, machine.clusters.scratchpad_words),
      results(machine.microcontroller.registers) {}

void ClusterState::begin_kernel(std::size_t streams) {
  std::ranges::fill(results, std::nullopt);
  endings.clear();
  logs.resize(std::max(logs.size(), streams));
  for (StreamLog& log : logs) {
    log.uses.clear();
    log.words = 0;
  }
}

ClusterCounters counted_for(const isa::MicroOp& op) {
  ClusterCounters counted;
  if (op.action == isa::Action::compute) {
    counted.flops = isa::flops(op.op, op.type);
    counted.arithmetic = op.op == isa::Op::multiply_add ? 2 : isa::is_arithmetic(op.op) ? 1 : 0;
  }
  counted.lrf_words = std::ssize(op.destinations);
  for (const int number : op.registers) counted.lrf_words += number != isa::no_register ? 1 : 0;
  counted.comm_words = op.action == isa::Action::exchange || isa::is_irregular(op.action) ? 1 : 0;
  counted.scratchpad_words = op.unit.kind == isa::UnitKind::scratchpad ? 1 : 0;
  return counted;
}

void add(ClusterCounters& total, const ClusterCounters& each, std::int64_t times) {
  total.flops += each.flops * times;
  total.arithmetic += each.arithmetic * times;
  total.lrf_words += each.lrf_words * times;
  total.comm_words += each.comm_words * times;
  total.scratchpad_words += each.scratchpad_words * times;
}

}  // namespace sf95c::sim
