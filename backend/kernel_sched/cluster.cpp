#include "backend/kernel_sched/cluster.h"

#include <fmt/format.h>

#include <algorithm>

namespace sf95c::sched {
namespace {

using isa::Action;
using isa::Op;
using isa::UnitKind;

std::string why_no_unit(const isa::KernelOp& op, const Machine& machine) {
  if (op.action == Action::scratch_read || op.action == Action::scratch_write) {
    return "the kernel uses the scratchpad, but clusters.scratchpad_words is 0";
  }
  if (isa::is_conditional(op.action)) {
    return "a conditional stream needs the scratchpad, but clusters.scratchpad_words is 0";
  }
  if (op.action == Action::read_at) return "the kernel has an indexed stream, but srf.indexed is false";
  if (op.action != Action::compute) {
    return "the kernel has constants, arguments, results or exchanges, but clusters.comm_units is 0";
  }
  const std::string needs = fmt::format("the kernel needs {} of {}", name_of(op.op), name_of(op.type));
  if (std::max(size_of(op.type), size_of(result_type(op.op, op.type))) > machine.word_bytes()) {
    return fmt::format("{}, but word_bits is {}", needs, machine.word_bits);
  }
  for (const auto& [kind, key] : {std::pair(UnitKind::adder, "adders"),
                                  {UnitKind::multiplier, "multipliers"},
                                  {UnitKind::divider, "dividers"}}) {
    if (isa::can_execute(machine, kind, op.action, op.op, op.type)) {
      return fmt::format("{}, but clusters.{} is 0", needs, key);
    }
  }
  return needs + ", which only the host can compute";
}

}  // namespace

Cluster::Cluster(const Machine& machine, int streams)
    : machine_(machine), units_(isa::functional_units(machine)) {
  for (int unit = 0; unit < unit_count(); ++unit) {
    for (int input = 0; input < isa::inputs_per_unit; ++input) {
      capacities_.push_back(isa::lrf_capacity(machine, {units_[unit], input}));
    }
    if (units_[unit].kind == UnitKind::comm) conditional_unit_ = unit;
    if (isa::can_execute(machine, units_[unit].kind, Action::compute, Op::copy, isa::Type::i32)) {
      copy_files_.push_back(file_of(unit, 0));
    }
  }
  for (int stream = 0; stream < streams; ++stream) units_.push_back({UnitKind::stream, stream});
}

int Cluster::count_of(UnitKind kind) const {
  return static_cast<int>(std::ranges::count(units_, kind, &isa::Unit::kind));
}

std::string Cluster::capacity_key(File file) const {
  const isa::Lrf where = lrf(file);
  if (where.input == isa::condition_input) return "clusters.condition_registers";
  return where.unit.kind == UnitKind::multiplier ? "clusters.multiplier_lrf_words" : "clusters.lrf_words";
}

std::vector<int> Cluster::units_for(const isa::KernelOp& op) const {
  std::vector<int> able;
  for (int number = 0; number < unit_count(); ++number) {
    const isa::Unit candidate = units_[number];
    if (op.action == Action::read && static_cast<isa::Bits>(candidate.index) != op.immediate) continue;
    if (isa::can_execute(machine_, candidate.kind, op.action, op.op, op.type)) able.push_back(number);
  }
  return able;
}

std::string Cluster::lack_for(const isa::KernelOp& op) const {
  return units_for(op).empty() ? why_no_unit(op, machine_) : "";
}

}  // namespace sf95c::sched
