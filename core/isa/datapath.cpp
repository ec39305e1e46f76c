#include "core/isa/datapath.h"

#include <fmt/format.h>

namespace sf95c::isa {
namespace {

int unit_count(const Machine& machine, UnitKind kind) {
  switch (kind) {
    case UnitKind::adder: return machine.clusters.adders;
    case UnitKind::multiplier: return machine.clusters.multipliers;
    case UnitKind::divider: return machine.clusters.dividers;
    case UnitKind::comm: return machine.clusters.comm_units;
    case UnitKind::scratchpad: return machine.clusters.scratchpad_words > 0 ? 1 : 0;
    default: return 0;
  }
}

bool is_word(const Machine& machine, Type type) {
  return size_of(type) >= 4 && size_of(type) <= machine.word_bytes();
}

bool can_compute(const Machine& machine, UnitKind unit, Op op, Type type) {
  if (!is_defined(op, type) || !is_word(machine, type) || !is_word(machine, result_type(op, type)))
    return false;
  if (op >= Op::power || (op == Op::remainder && is_real(type))) return false;
  const bool multiplier = unit == UnitKind::multiplier;
  switch (op) {
    case Op::divide:
    case Op::remainder:
    case Op::sqrt: return unit == UnitKind::divider;
    case Op::multiply: return multiplier;
    case Op::multiply_add: return multiplier && machine.clusters.multiply_add;
    case Op::copy:
    case Op::reinterpret:
    case Op::select: return multiplier || unit == UnitKind::adder;
    default: return unit == UnitKind::adder || (multiplier && machine.clusters.multiply_add);
  }
}

int compute_latency(const Machine::Latency& latency, Op op, Type type) {
  switch (op) {
    case Op::add:
    case Op::subtract: return is_real(type) ? latency.float_add : latency.int_add;
    case Op::negate:
    case Op::abs: return is_real(type) ? latency.logic : latency.int_add;
    case Op::multiply:
    case Op::multiply_add: return latency.multiply;
    case Op::divide:
    case Op::remainder: return is_real(type) ? latency.divide : latency.int_divide;
    case Op::sqrt: return latency.sqrt;
    case Op::min:
    case Op::max: return latency.compare;
    case Op::reinterpret: return latency.logic;
    default: return is_comparison(op) ? latency.compare : op >= Op::to_i8 ? latency.convert : latency.logic;
  }
}

}  // namespace

std::vector<Unit> functional_units(const Machine& machine) {
  std::vector<Unit> units;
  for (const UnitKind kind :
       {UnitKind::adder, UnitKind::multiplier, UnitKind::divider, UnitKind::comm, UnitKind::scratchpad}) {
    for (int index = 0; index < unit_count(machine, kind); ++index) units.push_back({kind, index});
  }
  return units;
}

int lrf_capacity(const Machine& machine, Lrf lrf) {
  const UnitKind kind = lrf.unit.kind;
  if (lrf.unit.index < 0 || lrf.unit.index >= unit_count(machine, kind)) return 0;
  const bool multiplier = kind == UnitKind::multiplier;
  const int words = multiplier ? machine.clusters.multiplier_lrf_words : machine.clusters.lrf_words;
  switch (lrf.input) {
    case 0: return words;
    case 1: return kind == UnitKind::comm ? 0 : words;
    case condition_input:
      return multiplier || kind == UnitKind::adder ? machine.clusters.condition_registers : 0;
    case addend_input: return multiplier && machine.clusters.multiply_add ? words : 0;
    default: return 0;
  }
}

bool can_execute(const Machine& machine, UnitKind unit, Action action, Op op, Type type) {
  switch (action) {
    case Action::compute: return can_compute(machine, unit, op, type);
    case Action::read: return unit == UnitKind::stream;
    case Action::write: return false;  // in microcode, a write is a destination of a result
    case Action::scratch_read:
    case Action::scratch_write:
    case Action::read_if:
    case Action::write_if: return unit == UnitKind::scratchpad;
    case Action::read_at: return unit == UnitKind::comm && machine.srf.indexed;
    default: return unit == UnitKind::comm;
  }
}

bool clusters_can_compute(const Machine& machine, Op op, Type type) {
  for (const UnitKind kind : {UnitKind::adder, UnitKind::multiplier, UnitKind::divider}) {
    if (unit_count(machine, kind) > 0 && can_compute(machine, kind, op, type)) return true;
  }
  return false;
}

int latency(const Machine& machine, Action action, Op op, Type type) {
  switch (action) {
    case Action::compute: return compute_latency(machine.latency, op, type);
    case Action::read:
    case Action::write: return stream_read_latency;
    case Action::scratch_read:
    case Action::scratch_write: return machine.latency.scratchpad;
    case Action::read_if:
    case Action::write_if: return machine.latency.scratchpad + machine.latency.comm;
    // There and back through the switch, with time for two turns of the SRF's port.
    case Action::read_at: return 2 * (machine.latency.comm + machine.cycles_per_block());
    default: return machine.latency.comm;
  }
}

std::string name_of(Unit unit) {
  constexpr std::array<const char*, 6> prefixes = {"add", "mul", "div", "comm", "sp", "in"};
  return fmt::format("{}{}", prefixes.at(static_cast<int>(unit.kind)), unit.index);
}

}  // namespace sf95c::isa
