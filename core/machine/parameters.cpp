#include "core/machine/parameters.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/machine/machine_error.h"
#include "core/machine/parameter_kinds.h"
#include "core/machine/words.h"

namespace sf95c {
namespace {

using namespace kinds;

struct Declaration {
  std::string_view key;
  std::variant<Count, Size, Real, ForNodes, Switch, Text, Order, Choice<DramScheduler>, Choice<RowPolicy>>
      member;
  std::string_view help;
  bool only_prices = false;
};

constexpr int longest_latency = 256;
constexpr int longest_wait = 1'000'000;

std::vector<Declaration> processor_keys(Machine& machine) {
  auto& [name, clock_mhz, word_bits, clusters, latency, micro, srf, controller, memory, host, technology,
         cost] = machine;
  return {
      {"name", Text{&name}, "what reports call the machine"},
      {"clock_mhz", Count{&clock_mhz, 1, 100'000}, "the core clock"},
      {"word_bits", power_of_two(&word_bits, 32, 64), "wider arithmetic stays on the host"},

      {"clusters.count", power_of_two(&clusters.count, 1, 64), "clusters, all running one VLIW word"},
      {"clusters.adders", Count{&clusters.adders, 0, 16}, "in each cluster; also compare, convert and logic"},
      {"clusters.multipliers", Count{&clusters.multipliers, 1, 16}, "in each cluster"},
      {"clusters.multiply_add", Switch{&clusters.multiply_add}, "multipliers also do all that adders do"},
      {"clusters.dividers", Count{&clusters.dividers, 0, 8}, "in each cluster; also take square roots"},
      {"clusters.comm_units", Count{&clusters.comm_units, 1, 8}, "in each cluster; one word a cycle each"},
      {"clusters.scratchpad_words", Count{&clusters.scratchpad_words, 0, 65'536}, "in each cluster"},
      {"clusters.lrf_words", Count{&clusters.lrf_words, 2, 1024}, "at each input of the other units"},
      {"clusters.multiplier_lrf_words", Count{&clusters.multiplier_lrf_words, 2, 1024},
       "at each input of a multiplier"},
      {"clusters.condition_registers", Count{&clusters.condition_registers, 1, 1024},
       "at each unit that can select"},

      {"latency.float_add", Count{&latency.float_add, 1, longest_latency},
       "real add; all latencies are in core cycles"},
      {"latency.multiply", Count{&latency.multiply, 1, longest_latency}, "real, integer and multiply-add"},
      {"latency.int_add", Count{&latency.int_add, 1, longest_latency}, "integer add, subtract and negate"},
      {"latency.compare", Count{&latency.compare, 1, longest_latency}, "also min and max"},
      {"latency.logic", Count{&latency.logic, 1, longest_latency}, "also shift, select and copy"},
      {"latency.convert", Count{&latency.convert, 1, longest_latency}, "between types"},
      {"latency.divide", Count{&latency.divide, 1, longest_latency}, "real division"},
      {"latency.sqrt", Count{&latency.sqrt, 1, longest_latency}, "square root"},
      {"latency.int_divide", Count{&latency.int_divide, 1, longest_latency}, "also remainder"},
      {"latency.divide_interval", Count{&latency.divide_interval, 1, longest_latency},
       "between two issues to one divider"},
      {"latency.scratchpad", Count{&latency.scratchpad, 1, longest_latency}, "a read or a write"},
      {"latency.comm", Count{&latency.comm, 1, longest_latency}, "an exchange, a constant or an argument"},

      {"microcontroller.store_instructions", Count{&micro.store_instructions, 16, 65'536},
       "VLIW words in the control store"},
      {"microcontroller.instruction_words", Count{&micro.instruction_words, 1, 256},
       "memory words in one VLIW word"},
      {"microcontroller.registers", Count{&micro.registers, 2, 1024}, "scalar arguments and results"},
      {"microcontroller.launch_cycles", Count{&micro.launch_cycles, 0, longest_wait},
       "core cycles to start a kernel"},

      {"srf.size", Size{&srf.size, 4 << 10, 16 << 20}, "bytes in the stream register file"},
      {"srf.block_words", power_of_two(&srf.block_words, 1, 1024), "what its port moves at once"},
      {"srf.cycles_per_block", Count{&srf.cycles_per_block, 1, 1024}, "core cycles for one such move"},
      {"srf.cluster_buffers", Count{&srf.cluster_buffers, 2, 64}, "the most streams of one kernel"},
      {"srf.buffer_blocks", Count{&srf.buffer_blocks, 1, 64}, "blocks in each stream buffer"},
      {"srf.descriptors", Count{&srf.descriptors, 2, 1024}, "stream descriptor registers"},
      {"srf.indexed", Switch{&srf.indexed}, "kernels may look words up in the SRF"},
      {"srf.timed_access", Switch{&srf.timed_access}, "a move takes at least the array's access time"},

      {"controller.scoreboard", Count{&controller.scoreboard, 1, 1024}, "stream instructions in flight"},
      {"controller.issue_cycles", Count{&controller.issue_cycles, 1, longest_wait},
       "core cycles to issue one"},
  };
}

std::vector<Declaration> memory_keys(Machine::Memory& memory) {
  return {
      {"memory.address_generators", Count{&memory.address_generators, 1, 8}, "transfers at once"},
      {"memory.generator_words", Count{&memory.generator_words, 1, 64}, "what each moves in a core cycle"},
      {"memory.address_registers", Count{&memory.address_registers, 1, 1024},
       "each holds a base, a record and a stride"},
      {"memory.reorder_entries", Count{&memory.reorder_entries, 1, 4096}, "words in flight for a generator"},
      {"memory.merge_entries", Count{&memory.merge_entries, 1, 256},
       "bursts in which a generator merges words"},
      {"memory.pipeline_cycles", Count{&memory.pipeline_cycles, 0, 10'000},
       "core cycles to a channel and back"},
      {"memory.channels", Count{&memory.channels, 1, 32}, "each has its own queue, buses and banks"},
      {"memory.clock_mhz", Count{&memory.clock_mhz, 1, 100'000}, "a channel issues one command a DRAM cycle"},
      {"memory.burst_bytes", power_of_two(&memory.burst_bytes, 0, 256), "of an access; 0 for one element"},
      {"memory.burst_cycles", Count{&memory.burst_cycles, 1, 64}, "DRAM cycles of an access on the data bus"},
      {"memory.banks", Count{&memory.banks, 1, 64}, "in each channel"},
      {"memory.bank_groups", Count{&memory.bank_groups, 1, 64}, "into which the banks are divided"},
      {"memory.rows", Count{&memory.rows, 1, 1 << 30}, "in each bank"},
      {"memory.columns", Count{&memory.columns, 1, 65'536}, "words in each row"},
      {"memory.address_map", Order{&memory.address_map}, "the digits of an address, lowest first"},
      {"memory.t_rp", Count{&memory.t_rp, 1, 1000}, "DRAM cycles from precharge to activate"},
      {"memory.t_rcd", Count{&memory.t_rcd, 1, 1000}, "DRAM cycles from activate to read or write"},
      {"memory.t_cas", Count{&memory.t_cas, 1, 1000}, "DRAM cycles from read to its data"},
      {"memory.t_ras", Count{&memory.t_ras, 1, 1000}, "DRAM cycles from activate to precharge"},
      {"memory.t_rrd", Count{&memory.t_rrd, 1, 1000}, "DRAM cycles between a channel's activates"},
      {"memory.t_rrd_l", Count{&memory.t_rrd_l, 0, 1000}, "the same within a bank group"},
      {"memory.t_faw", Count{&memory.t_faw, 0, 1000}, "DRAM cycles that hold four activates at most"},
      {"memory.t_ccd_s", Count{&memory.t_ccd_s, 0, 1000}, "DRAM cycles between two reads or two writes"},
      {"memory.t_ccd_l", Count{&memory.t_ccd_l, 0, 1000}, "the same within a bank group"},
      {"memory.t_cwl", Count{&memory.t_cwl, 0, 1000}, "DRAM cycles from write to its data; 0 for t_cas"},
      {"memory.t_wr", Count{&memory.t_wr, 0, 1000}, "DRAM cycles from a write's data to precharge"},
      {"memory.t_rtp", Count{&memory.t_rtp, 0, 1000}, "DRAM cycles from read to precharge"},
      {"memory.t_wtr_s", Count{&memory.t_wtr_s, 0, 1000}, "DRAM cycles from a write's data to read"},
      {"memory.t_wtr_l", Count{&memory.t_wtr_l, 0, 1000}, "the same within a bank group"},
      {"memory.turnaround", Count{&memory.turnaround, 0, 1000}, "idle DRAM cycles between read and write"},
      {"memory.refresh_interval", Count{&memory.refresh_interval, 1, 1'000'000'000},
       "DRAM cycles from one refresh to the next"},
      {"memory.refresh_cycles", Count{&memory.refresh_cycles, 1, longest_wait},
       "DRAM cycles that a refresh takes"},
      {"memory.queue_entries", Count{&memory.queue_entries, 1, 1024}, "requests that a channel can reorder"},
      {"memory.scheduler",
       Choice<DramScheduler>{&memory.scheduler, {"in-order", "first-ready", "column-first", "row-first"}},
       "which ready DRAM command goes first"},
      {"memory.row_policy", Choice<RowPolicy>{&memory.row_policy, {"open", "closed"}},
       "whether an idle row stays open"},
      {"memory.scatter_add", Switch{&memory.scatter_add}, "a store may add to the words in memory"},
      {"memory.devices", Count{&memory.devices, 1, 64}, "chips in a channel; the currents are of one", true},
      {"memory.vdd", Real{&memory.vdd, 0, 10}, "volts", true},
      {"memory.idd0", Real{&memory.idd0}, "mA while one bank activates and precharges", true},
      {"memory.idd2n", Real{&memory.idd2n}, "mA on standby with all rows closed", true},
      {"memory.idd3n", Real{&memory.idd3n}, "mA on standby with a row open", true},
      {"memory.idd4r", Real{&memory.idd4r}, "mA while reading", true},
      {"memory.idd4w", Real{&memory.idd4w}, "mA while writing", true},
      {"memory.idd5", Real{&memory.idd5}, "mA during a refresh", true},
      {"memory.io_pj", Real{&memory.io_pj}, "pJ for a bit between the chip and the DRAM", true},
  };
}

std::vector<Declaration> host_keys(Machine::Host& host) {
  return {
      {"host.cycles_per_instruction", Count{&host.cycles_per_instruction, 1, longest_wait},
       "core cycles to send a stream instruction"},
      {"host.cycles_per_operation", Count{&host.cycles_per_operation, 0, longest_wait},
       "core cycles for an operation of scalar code"},
      {"host.cycles_per_access", Count{&host.cycles_per_access, 0, longest_wait},
       "core cycles for an array element in scalar code"},
  };
}

std::vector<Declaration> price_keys(Machine::Technology& technology, Coefficients& cost) {
  constexpr double steepest = 2;
  constexpr std::string_view growth = "the power of the size with which it grows";
  std::vector<Declaration> keys = {
      {"technology.node_nm", Count{&technology.node_nm, nodes_nm.back(), nodes_nm.front()},
       "the process, for area and energy"},

      {"cost.logic_area", ForNodes{&cost.logic_area}, "against 45 nm; a list is for 180, 90, 45 and 22 nm"},
      {"cost.logic_energy", ForNodes{&cost.logic_energy}, "against 45 nm"},
      {"cost.gate_ps", ForNodes{&cost.gate_ps}, "the delay of an inverter that drives four"},
      {"cost.wire_pitch_um", ForNodes{&cost.wire_pitch_um}, "of a switch's wires"},
      {"cost.wire_pj", ForNodes{&cost.wire_pj}, "to send a bit 1 mm"},
      {"cost.sram_mm2", ForNodes{&cost.sram_mm2.value}, "the area of an SRAM of 128 KiB"},
      {"cost.sram_mm2_power", ForNodes{&cost.sram_mm2.power, steepest}, growth},
      {"cost.sram_read_pj", ForNodes{&cost.sram_read_pj.value}, "to read 128 bytes of that SRAM"},
      {"cost.sram_read_power", ForNodes{&cost.sram_read_pj.power, steepest}, growth},
      {"cost.sram_write_pj", ForNodes{&cost.sram_write_pj.value}, "to write them"},
      {"cost.sram_write_power", ForNodes{&cost.sram_write_pj.power, steepest}, growth},
      {"cost.sram_leak_mw", ForNodes{&cost.sram_leak_mw.value}, "what that SRAM leaks"},
      {"cost.sram_leak_power", ForNodes{&cost.sram_leak_mw.power, steepest}, growth},
      {"cost.sram_ns", ForNodes{&cost.sram_ns.value}, "its access time"},
      {"cost.sram_ns_power", ForNodes{&cost.sram_ns.power, steepest}, growth},
      {"cost.layout", Real{&cost.layout, 0.001, 1000},
       "a chip's logic over bare circuits, in area and energy"},
      {"cost.cycle_gates", Real{&cost.cycle_gates}, "gate delays in a cycle for which units are sized"},
      {"cost.adder_um2", Real{&cost.adder_um2}, "this and the circuits below are 32 bits wide, at 45 nm"},
      {"cost.multiplier_um2", Real{&cost.multiplier_um2}, "of a multiplier"},
      {"cost.divider_um2", Real{&cost.divider_um2}, "of a divider"},
      {"cost.register_bit_um2", Real{&cost.register_bit_um2}, "a bit of a register file or a queue"},
      {"cost.crosspoint_um2", Real{&cost.crosspoint_um2}, "a bit of a switch's crosspoint"},
      {"cost.port_bit_um2", Real{&cost.port_bit_um2}, "a bit of the SRF's port, at each stream buffer"},
      {"cost.sequencer_um2", Real{&cost.sequencer_um2}, "the logic of a controller or a channel"},
      {"cost.indexed_srf", Real{&cost.indexed_srf}, "the share of the SRF's area that indexing adds"},
      {"cost.pin_mm2", Real{&cost.pin_mm2}, "for each bit that a DRAM cycle moves, at any node"},
      {"cost.pad_ring_mm", Real{&cost.pad_ring_mm}, "the width of the die's edge, at any node"},
      {"cost.int_add_pj", Real{&cost.int_add_pj}, "also logic and comparisons"},
      {"cost.int_multiply_pj", Real{&cost.int_multiply_pj}, "of an integer product"},
      {"cost.real_add_pj", Real{&cost.real_add_pj}, "also conversions"},
      {"cost.real_multiply_pj", Real{&cost.real_multiply_pj}, "of a real product"},
      {"cost.divide_pj", Real{&cost.divide_pj}, "also square roots"},
      {"cost.register_pj", Real{&cost.register_pj}, "to read or write a word in a file of 16"},
      {"cost.clock_pj", Real{&cost.clock_pj}, "for a cycle of 1 mm2 of logic"},
  };
  for (Declaration& each : keys) each.only_prices = true;
  return keys;
}

std::vector<Declaration> declarations(Machine& machine) {
  std::vector<Declaration> all;
  for (const std::vector<Declaration>& part :
       {processor_keys(machine), memory_keys(machine.memory), host_keys(machine.host),
        price_keys(machine.technology, machine.cost)})
    all.insert(all.end(), part.begin(), part.end());
  return all;
}

}  // namespace

std::vector<std::string_view> machine_keys() {
  Machine any;
  std::vector<std::string_view> keys;
  std::ranges::transform(declarations(any), std::back_inserter(keys), &Declaration::key);
  keys.insert(keys.end(), {memory_size_key, row_size_key, memory_preset_key});
  return keys;
}

std::vector<Parameter> parameters_of(const Machine& machine) {
  Machine copy = machine;
  std::vector<Parameter> parameters;
  for (const Declaration& each : declarations(copy)) {
    std::visit(
        [&](const auto& member) {
          parameters.push_back({each.key, each.help, member.allowed(), member.get(), each.only_prices});
        },
        each.member);
  }
  return parameters;
}

void set_parameter(Machine& machine, std::string_view key, std::string_view text) {
  const std::vector<Declaration> known = declarations(machine);
  const auto found = std::ranges::find(known, key, &Declaration::key);
  if (found == known.end()) {
    throw MachineError(
        fmt::format("a machine has no key '{}'\nthe nearest is {}; --print-machine lists them all", key,
                    nearest(key, machine_keys())));
  }
  std::visit(
      [&](const auto& member) {
        if (member.set(text)) return;
        throw MachineError(fmt::format("{} cannot be '{}'\nit must be {}", key, text, member.allowed()));
      },
      found->member);
}

}  // namespace sf95c
