#include "imagine_sim/cost/energy.h"

#include <cmath>

#include "core/machine/technology.h"
#include "imagine_sim/cost/area.h"
#include "imagine_sim/cost/circuits.h"

namespace sf95c::cost {
namespace {

double times(std::int64_t count, double each) {
  return static_cast<double>(count) * each;
}

/// A sum grows as the operands' width, and a product or a quotient as its square.
double units_pj(const sim::ClusterCounters& counted, const Coefficients& cost, const Circuits& circuits) {
  struct Price {
    double narrow;
    double widening;
  };
  const std::array<Price, sim::effort_count> prices = {
      Price{cost.int_add_pj * circuits.adder_haste(), 2},
      Price{cost.int_multiply_pj * circuits.multiplier_haste(), 4},
      Price{cost.real_add_pj * circuits.adder_haste(), 2},
      Price{cost.real_multiply_pj * circuits.multiplier_haste(), 4},
      Price{cost.divide_pj * circuits.divider_haste(), 4}};
  double pj = 0;
  for (int effort = 0; effort < sim::effort_count; ++effort) {
    const auto [narrow, widening] = prices[effort];
    pj += times(counted.efforts[0][effort], narrow) + times(counted.efforts[1][effort], narrow * widening);
  }
  return circuits.logic_pj(pj);
}

/// As in DRAMsim3: a command costs what it draws beyond standby.
double dram_pj(const sim::DramCounters& counted, const Machine::Memory& memory) {
  const double activation =
      (memory.idd0 - memory.idd3n) * memory.t_ras + (memory.idd0 - memory.idd2n) * memory.t_rp;
  const double milliampere_cycles =
      times(counted.activations, activation) +
      times(counted.reads, (memory.idd4r - memory.idd3n) * memory.burst_cycles) +
      times(counted.writes, (memory.idd4w - memory.idd3n) * memory.burst_cycles) +
      times(counted.refreshes, (memory.idd5 - memory.idd3n) * memory.refresh_cycles) +
      times(counted.open_cycles, memory.idd3n) + times(counted.cycles - counted.open_cycles, memory.idd2n);
  return milliampere_cycles * memory.devices * memory.vdd * 1e3 / memory.clock_mhz;
}

/// Bare logic leaks as much as an SRAM of its area.
double leakage_mw(const Floorplan& plan, const Machine& machine) {
  const Coefficients& cost = machine.cost;
  const auto leak = [&](double bytes) { return bytes > 0 ? sram(cost.sram_leak_mw, bytes, machine) : 0; };
  const double sram_mm2 = at_node(cost.sram_mm2.value, machine);
  const double per_mm2 = sram_mm2 > 0 ? at_node(cost.sram_leak_mw.value, machine) / sram_mm2 : 0;
  return leak(static_cast<double>(machine.srf.size)) +
         leak(machine.microcontroller.store_instructions * plan.instruction_bits / 8) +
         machine.clusters.count * leak(machine.clusters.scratchpad_words * machine.word_bytes()) +
         plan.logic_mm2 / cost.layout * per_mm2;
}

}  // namespace

ByPart energy_of(const sim::Statistics& counted, const Machine& machine) {
  const Coefficients& cost = machine.cost;
  const Circuits circuits(machine);
  const Floorplan plan = floorplan_of(machine);
  const sim::ClusterCounters& clusters = counted.clusters;
  const auto word_over = [&](double mm) { return circuits.wire_pj(machine.word_bits, mm); };
  const auto sram_pj = [&](const Coefficients::Law& law, double size, double bytes) {
    return sram(law, size, machine) * bytes / sram_access_bytes;
  };

  ByPart pj;
  pj[Part::units] = units_pj(clusters, cost, circuits);
  pj[Part::lrfs] = times(clusters.lrf_words, circuits.register_pj(plan.mean_lrf_words));
  pj[Part::scratchpads] =
      times(clusters.scratchpad_words, circuits.register_pj(machine.clusters.scratchpad_words));
  pj[Part::cluster_switches] = times(clusters.switched_words, word_over(plan.cluster_bus_mm));
  pj[Part::intercluster_switch] = times(clusters.comm_words, word_over(2 * plan.clusters_side_mm));

  const auto srf_bytes = static_cast<double>(machine.srf.size);
  pj[Part::srf_array] =
      times(counted.srf_words - counted.srf_written_words,
            sram_pj(cost.sram_read_pj, srf_bytes, machine.word_bytes())) +
      times(counted.srf_written_words, sram_pj(cost.sram_write_pj, srf_bytes, machine.word_bytes()));

  // The SRF and its buffers are cut into a lane for each cluster.
  const double lane_words = 1.0 * machine.srf.buffer_blocks * machine.block_words() / machine.clusters.count;
  const double lane_mm = std::sqrt(plan.mm2.of_group("srf") / machine.clusters.count);
  pj[Part::stream_buffers] =
      times(counted.srf_words, 2 * circuits.register_pj(lane_words) + word_over(lane_mm));

  // A VLIW word runs along every row of the grid of clusters.
  const double instruction_bytes = plan.instruction_bits / 8;
  pj[Part::control_store] = times(
      counted.total[sim::Cause::kernel_loop] + counted.total[sim::Cause::kernel_startup],
      sram_pj(cost.sram_read_pj, machine.microcontroller.store_instructions * instruction_bytes,
              instruction_bytes) +
          circuits.wire_pj(plan.instruction_bits, std::sqrt(machine.clusters.count) * plan.clusters_side_mm));
  pj[Part::controller] =
      times(counted.stream_instructions,
            4 * circuits.register_pj(machine.controller.scoreboard) + 2 * word_over(plan.core_side_mm));

  const double generated =
      circuits.logic_pj(cost.int_add_pj) + 2 * circuits.register_pj(machine.memory.reorder_entries);
  const double accessed = 2 * circuits.register_pj(machine.memory.queue_entries) * machine.access_words() +
                          8 * machine.access_bytes() * machine.memory.io_pj;
  pj[Part::memory_interface] = times(counted.memory_words, generated + word_over(plan.core_side_mm / 2)) +
                               times(counted.dram.reads + counted.dram.writes, accessed);

  // The clock is not gated.
  const Cycles cycles = counted.total.cycles();
  const double unit_mm2 = circuits.logic_mm2(1e6);
  pj[Part::clock] =
      times(cycles, unit_mm2 > 0 ? circuits.logic_pj(cost.clock_pj) * plan.logic_mm2 / unit_mm2 : 0);
  pj[Part::leakage] = times(cycles, leakage_mw(plan, machine) * 1e3 / machine.clock_mhz);
  pj[Part::dram] = dram_pj(counted.dram, machine.memory);

  for (double& each : pj.values) each *= 1e-12;
  return pj;
}

}  // namespace sf95c::cost
