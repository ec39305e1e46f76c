#pragma once

#include <array>

namespace sf95c {

/// The processes for which coefficients are given.
constexpr std::array<int, 4> nodes_nm = {180, 90, 45, 22};
using ByNode = std::array<double, nodes_nm.size()>;

/// The `cost` table of a machine. Logic is given at 45 nm, for words of 32 bits.
struct Coefficients {
  ByNode logic_area = {};
  ByNode logic_energy = {};
  ByNode gate_ps = {};
  ByNode wire_pitch_um = {};
  ByNode wire_pj = {};

  /// A quantity of an SRAM: its value at 128 KiB, and the power of the size with which it grows.
  struct Law {
    ByNode value = {};
    ByNode power = {};
  };
  Law sram_mm2;
  Law sram_read_pj;
  Law sram_write_pj;
  Law sram_leak_mw;
  Law sram_ns;

  double layout = 0;
  double cycle_gates = 0;
  double adder_um2 = 0;
  double multiplier_um2 = 0;
  double divider_um2 = 0;
  double register_bit_um2 = 0;
  double crosspoint_um2 = 0;
  double port_bit_um2 = 0;
  double sequencer_um2 = 0;
  double indexed_srf = 0;
  double pin_mm2 = 0;
  double pad_ring_mm = 0;

  double int_add_pj = 0;
  double int_multiply_pj = 0;
  double real_add_pj = 0;
  double real_multiply_pj = 0;
  double divide_pj = 0;
  double register_pj = 0;
  double clock_pj = 0;
};

}  // namespace sf95c
