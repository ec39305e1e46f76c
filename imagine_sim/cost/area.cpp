#include "imagine_sim/cost/area.h"

#include <cmath>

#include "core/isa/datapath.h"
#include "core/machine/technology.h"
#include "imagine_sim/cost/circuits.h"

namespace sf95c::cost {
namespace {

constexpr double opcode_bits = 6;
constexpr double address_bits = 32;

/// The register files of one cluster, and the fields of a VLIW word that drive them.
struct Datapath {
  double sources = 0;  ///< Of its switch.
  double word_files = 0;
  double words = 0;
  double conditions = 0;
  double instruction_bits = 0;
};

Datapath datapath_of(const Machine& machine) {
  const std::vector<isa::Unit> units = isa::functional_units(machine);
  Datapath path{.sources = static_cast<double>(std::ssize(units) + machine.srf.cluster_buffers)};
  const double source_bits = std::log2(path.sources + 1);
  path.instruction_bits = address_bits + machine.srf.cluster_buffers * source_bits;
  for (const isa::Unit unit : units) {
    path.instruction_bits += opcode_bits;
    for (int input = 0; input < isa::inputs_per_unit; ++input) {
      const int capacity = isa::lrf_capacity(machine, {unit, input});
      if (capacity == 0) continue;
      (input == isa::condition_input ? path.conditions : path.words) += capacity;
      path.word_files += input == isa::condition_input ? 0 : 1;
      path.instruction_bits += 2 * std::log2(capacity) + source_bits;
    }
  }
  return path;
}

class Planner {
 public:
  explicit Planner(const Machine& machine)
      : machine_(machine), cost_(machine.cost), circuits_(machine), bits_(machine.word_bits) {}

  Floorplan plan() {
    add_clusters();
    add_srf();
    add_control();
    add_memory_interface();
    plan_.core_side_mm = std::sqrt(plan_.mm2.total());
    plan_.mm2[Part::pads] = 4 * cost_.pad_ring_mm * (plan_.core_side_mm + cost_.pad_ring_mm);
    return plan_;
  }

 private:
  void add_logic(Part part, double mm2) {
    plan_.mm2[part] += mm2;
    plan_.logic_mm2 += mm2;
  }
  double words_mm2(double words) const { return circuits_.registers_mm2(words * bits_); }
  double sram_mm2(double bits) const { return sram(cost_.sram_mm2, bits / 8, machine_); }
  /// Of registers, or of an SRAM with its own logic if that is smaller.
  double buffer_mm2(double bits) const {
    return std::min(circuits_.registers_mm2(bits), sram_mm2(bits) + circuits_.logic_mm2(cost_.sequencer_um2));
  }
  double sequencer_mm2(double cycles, double usual) const {
    return circuits_.logic_mm2(cost_.sequencer_um2) * circuits_.haste(cycles, usual);
  }
  double adder_mm2() const {
    return circuits_.logic_mm2(cost_.adder_um2) * bits_ / 32 * circuits_.adder_haste();
  }

  /// An adder grows as the word, and a multiplier or a divider as its square.
  double units_mm2() const {
    const Machine::Clusters& clusters = machine_.clusters;
    const double arrays = clusters.multipliers * cost_.multiplier_um2 * circuits_.multiplier_haste() +
                          clusters.dividers * cost_.divider_um2 * circuits_.divider_haste();
    return (clusters.adders + (clusters.multiply_add ? clusters.multipliers : 0)) * adder_mm2() +
           circuits_.logic_mm2(arrays) * std::pow(bits_ / 32, 2);
  }

  void add_clusters() {
    const Machine::Latency& usual = usual_machine().latency;
    const Datapath path = datapath_of(machine_);
    const double count = machine_.clusters.count;
    add_logic(Part::units, count * units_mm2());
    add_logic(Part::lrfs, count * (words_mm2(path.words) + circuits_.registers_mm2(path.conditions)));
    if (const double words = machine_.clusters.scratchpad_words; words > 0) {
      plan_.mm2[Part::scratchpads] =
          count * sram_mm2(words * bits_) * circuits_.haste(machine_.latency.scratchpad, usual.scratchpad);
    }

    // A bus runs along its row of the grid of units, and then along a column.
    plan_.cluster_bus_mm = 2 * std::sqrt(plan_.mm2.total() / count);
    plan_.mm2[Part::cluster_switches] =
        count * circuits_.switch_mm2(path.sources, path.word_files + machine_.srf.cluster_buffers,
                                     plan_.cluster_bus_mm);
    plan_.clusters_side_mm = std::sqrt(plan_.mm2.total());
    const double ports = count * machine_.clusters.comm_units;
    plan_.mm2[Part::intercluster_switch] = circuits_.switch_mm2(ports, ports, 2 * plan_.clusters_side_mm) *
                                           circuits_.haste(machine_.latency.comm, usual.comm);
    plan_.instruction_bits = path.instruction_bits;
    plan_.mean_lrf_words = path.words / path.word_files;
  }

  void add_srf() {
    const Machine::Srf& srf = machine_.srf;
    const double buffers = srf.cluster_buffers + 2 * machine_.memory.address_generators + 1;
    const double block = machine_.block_words();
    const double port = circuits_.logic_mm2(block * bits_ * cost_.port_bit_um2) *
                        circuits_.haste(machine_.cycles_per_block(), usual_machine().srf.cycles_per_block);
    add_logic(Part::stream_buffers, buffers * (words_mm2(srf.buffer_blocks * block) + port));

    // An array that is slower than its port needs more banks.
    const double lag = srf_access_ns(machine_) * machine_.clock_mhz / 1e3 / machine_.cycles_per_block();
    double& array = plan_.mm2[Part::srf_array];
    array = sram_mm2(8 * static_cast<double>(srf.size)) * std::max(1.0, (1 + lag) / 2);
    if (srf.indexed) array += cost_.indexed_srf * (array + plan_.mm2[Part::stream_buffers]);
  }

  /// The control store holds words as the units need them. The shorter they are in memory, the more logic
  /// expands them.
  void add_control() {
    const Machine& usual = usual_machine();
    const Machine::Microcontroller& micro = machine_.microcontroller;
    const double width = plan_.instruction_bits;
    plan_.mm2[Part::control_store] = sram_mm2(micro.store_instructions * width);
    add_logic(Part::control_store,
              circuits_.registers_mm2(width * width / (micro.instruction_words * bits_)));

    // An entry of the scoreboard has an instruction, and a bit for each other entry that it may wait for.
    const double entries = machine_.controller.scoreboard;
    const double bits = entries * (2 * address_bits + entries) + machine_.srf.descriptors * address_bits;
    add_logic(Part::controller,
              words_mm2(micro.registers) + circuits_.registers_mm2(bits) +
                  sequencer_mm2(micro.launch_cycles + 1, usual.microcontroller.launch_cycles + 1) +
                  sequencer_mm2(machine_.controller.issue_cycles, usual.controller.issue_cycles));
  }

  /// An entry that is searched by its address has a comparator as large as that address.
  void add_memory_interface() {
    const Machine::Memory& memory = machine_.memory;
    const double access_bits = 8.0 * machine_.access_bytes();
    const double searched = 2 * address_bits;
    double generator = memory.generator_words * circuits_.logic_mm2(2 * cost_.adder_um2) +
                       buffer_mm2(memory.reorder_entries * bits_);
    if (memory.has_bursts())
      generator += buffer_mm2(memory.merge_entries * access_bits) +
                   circuits_.registers_mm2(memory.merge_entries * searched);
    if (memory.scatter_add)
      generator += adder_mm2() + circuits_.registers_mm2(memory.reorder_entries * searched);

    const double entry = memory.scheduler == DramScheduler::in_order ? address_bits : searched;
    const double channel =
        buffer_mm2(memory.queue_entries * access_bits) +
        circuits_.registers_mm2(memory.queue_entries * entry + memory.banks * address_bits) +
        sequencer_mm2(memory.pipeline_cycles + 1, usual_machine().memory.pipeline_cycles + 1);
    add_logic(Part::memory_interface,
              memory.address_generators * generator + memory.channels * channel +
                  circuits_.registers_mm2(memory.address_registers * 3 * address_bits));

    const double crossbar = circuits_.switch_mm2(machine_.peak_generator_words_per_cycle(), memory.channels,
                                                 std::sqrt(plan_.mm2[Part::memory_interface]));
    const double pins = memory.channels * access_bits / memory.burst_cycles * cost_.pin_mm2;
    plan_.mm2[Part::memory_interface] += crossbar + pins * (1 + memory.clock_mhz / 1e3) / 2;
  }

  const Machine& machine_;
  const Coefficients& cost_;
  Circuits circuits_;
  double bits_;
  Floorplan plan_;
};

}  // namespace

Floorplan floorplan_of(const Machine& machine) {
  return Planner(machine).plan();
}

}  // namespace sf95c::cost
