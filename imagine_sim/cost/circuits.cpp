#include "imagine_sim/cost/circuits.h"

#include <cmath>

#include "core/machine/presets.h"
#include "core/machine/technology.h"

namespace sf95c::cost {
namespace {

using Latency = Machine::Latency;

double mean_haste(const Circuits& circuits, const Latency& own, std::initializer_list<int Latency::*> kinds) {
  double sum = 0;
  for (const auto kind : kinds) sum += circuits.haste(own.*kind, usual_machine().latency.*kind);
  return sum / static_cast<double>(kinds.size());
}

}  // namespace

const Machine& usual_machine() {
  static const Machine imagine = preset("imagine");
  return imagine;
}

Circuits::Circuits(const Machine& machine)
    : machine_(machine),
      area_scale_(machine.cost.layout * at_node(machine.cost.logic_area, machine)),
      energy_scale_(machine.cost.layout * at_node(machine.cost.logic_energy, machine)),
      wire_pj_(at_node(machine.cost.wire_pj, machine)),
      pace_(machine.cost.cycle_gates * at_node(machine.cost.gate_ps, machine) * machine.clock_mhz / 1e6) {}

double Circuits::register_pj(double words) const {
  return logic_pj(machine_.cost.register_pj) * machine_.word_bits / 32 * std::sqrt(words / 16);
}

double Circuits::switch_mm2(double sources, double sinks, double length_mm) const {
  const double pitch_mm = at_node(machine_.cost.wire_pitch_um, machine_) / 1e3;
  return sources * machine_.word_bits *
         (logic_mm2(sinks * machine_.cost.crosspoint_um2) + pitch_mm * length_mm);
}

double Circuits::adder_haste() const {
  return mean_haste(
      *this, machine_.latency,
      {&Latency::float_add, &Latency::int_add, &Latency::compare, &Latency::logic, &Latency::convert});
}

double Circuits::multiplier_haste() const {
  return mean_haste(*this, machine_.latency, {&Latency::multiply});
}

double Circuits::divider_haste() const {
  return mean_haste(*this, machine_.latency,
                    {&Latency::divide, &Latency::sqrt, &Latency::int_divide, &Latency::divide_interval});
}

}  // namespace sf95c::cost
