#pragma once

#include "core/machine/machine.h"

namespace sf95c::cost {

/// What the elements of a chip cost at a machine's node, word size and clock. Areas are in mm2.
class Circuits {
 public:
  explicit Circuits(const Machine& machine);

  /// Of a circuit that is given at 45 nm.
  double logic_mm2(double um2) const { return um2 * 1e-6 * area_scale_; }
  double logic_pj(double pj) const { return pj * energy_scale_; }

  double registers_mm2(double bits) const { return logic_mm2(bits * machine_.cost.register_bit_um2); }

  /// To read or write one word in a file of so many. Its wires grow as its side.
  double register_pj(double words) const;

  /// Each source drives a bus of that length, from which each sink can take a word.
  double switch_mm2(double sources, double sinks, double length_mm) const;
  double wire_pj(double bits, double length_mm) const { return bits * length_mm * wire_pj_; }

  /// The size of a circuit that takes `cycles`, against that of one which takes `usual` cycles of
  /// `cost.cycle_gates`. Half of a circuit is taken to grow with its speed.
  double haste(double cycles, double usual) const { return (1 + usual * pace_ / cycles) / 2; }

  // The same for whole units, against Imagine's latencies.
  double adder_haste() const;
  double multiplier_haste() const;
  double divider_haste() const;

 private:
  const Machine& machine_;
  double area_scale_;
  double energy_scale_;
  double wire_pj_;
  double pace_;  ///< The usual cycle over the machine's.
};

/// The machine whose delays are the usual ones.
const Machine& usual_machine();

}  // namespace sf95c::cost
