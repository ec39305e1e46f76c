#include "imagine_sim/clusters/state/cluster_state.h"

#include <algorithm>

namespace sf95c::sim {
namespace {

Effort effort_of(isa::Op op, isa::Type type) {
  const bool is_real = isa::is_real(type);
  switch (op) {
    case isa::Op::add:
    case isa::Op::subtract: return is_real ? Effort::real_add : Effort::simple;
    case isa::Op::multiply:
    case isa::Op::multiply_add: return is_real ? Effort::real_multiply : Effort::int_multiply;
    case isa::Op::divide:
    case isa::Op::remainder:
    case isa::Op::sqrt: return Effort::divide;
    default: return op >= isa::Op::to_i8 && op != isa::Op::reinterpret ? Effort::real_add : Effort::simple;
  }
}

}  // namespace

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
    auto& efforts = counted.efforts[isa::size_of(op.type) == 8 ? 1 : 0];
    ++efforts[static_cast<int>(effort_of(op.op, op.type))];
    if (op.op == isa::Op::multiply_add) ++efforts[static_cast<int>(effort_of(isa::Op::add, op.type))];
  }
  counted.switched_words = !op.destinations.empty() || op.output_stream != isa::no_stream ? 1 : 0;
  counted.lrf_words = std::ssize(op.destinations);
  for (const int number : op.registers) counted.lrf_words += number != isa::no_register ? 1 : 0;
  counted.comm_words = op.action == isa::Action::exchange || isa::is_irregular(op.action) ? 1 : 0;
  counted.scratchpad_words = op.unit.kind == isa::UnitKind::scratchpad ? 1 : 0;
  return counted;
}

}  // namespace sf95c::sim
