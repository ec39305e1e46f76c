#include "driver/report/advice/easings.h"

#include <algorithm>

#include "core/machine/consistency.h"
#include "core/machine/machine_error.h"
#include "core/machine/parameters.h"
#include "core/machine/words.h"

namespace sf95c::report {
namespace {

/// A host is another chip, and the choice is among far more than a factor of two.
constexpr int faster_host = 4;

Override twice(const char* key, int value) {
  return {key, std::to_string(std::max(2 * value, 1))};
}

/// Those under which compiled code stays valid, and can gain.
std::vector<Easing> easings_of_time(const Machine& machine) {
  const Machine::Memory& memory = machine.memory;
  const Machine::Host& host = machine.host;
  const Override channels = twice("memory.channels", memory.channels);
  const Override width = twice("memory.generator_words", memory.generator_words);
  std::vector<Easing> easings = {
      {"DRAM channels", {channels}},
      {"address generators", {twice("memory.address_generators", memory.address_generators)}},
      {"the generators' width", {width}},
      {"memory bandwidth", {channels, width}},
      {"words in flight", {twice("memory.reorder_entries", memory.reorder_entries)}},
      {"the DRAM's queues", {twice("memory.queue_entries", memory.queue_entries)}},
      {"the stream buffers' depth", {twice("srf.buffer_blocks", machine.srf.buffer_blocks)}},
      {"the scoreboard", {twice("controller.scoreboard", machine.controller.scoreboard)}},
      {"the control store",
       {twice("microcontroller.store_instructions", machine.microcontroller.store_instructions)}}};
  const auto divide = [&](const char* resource, const char* key, int cycles, int by) {
    if (cycles > 1) easings.push_back({resource, {{key, std::to_string(std::max(cycles / by, 1))}}});
  };
  if (memory.has_bursts())
    easings.push_back({"merging", {twice("memory.merge_entries", memory.merge_entries)}});
  if (machine.cycles_per_block() == machine.srf.cycles_per_block)
    divide("the SRF's port", "srf.cycles_per_block", machine.srf.cycles_per_block, 2);
  divide("the controller's issue", "controller.issue_cycles", machine.controller.issue_cycles, 2);
  divide("the host's issue", "host.cycles_per_instruction", host.cycles_per_instruction, faster_host);
  divide("the host's memory", "host.cycles_per_access", host.cycles_per_access, faster_host);
  divide("the host's arithmetic", "host.cycles_per_operation", host.cycles_per_operation, faster_host);
  return easings;
}

std::vector<Easing> easings_of_code(const Machine& machine) {
  const Machine::Clusters& clusters = machine.clusters;
  std::vector<Easing> easings = {
      {"the SRF's capacity", {{"srf.size", format_size(2 * machine.srf.size)}}},
      {"the SRF's blocks", {twice("srf.block_words", machine.block_words())}},
      {"stream buffers", {twice("srf.cluster_buffers", machine.srf.cluster_buffers)}},
      {"stream registers",
       {twice("srf.descriptors", machine.srf.descriptors),
        twice("memory.address_registers", machine.memory.address_registers),
        twice("microcontroller.registers", machine.microcontroller.registers)}},
      {"clusters", {twice("clusters.count", clusters.count)}},
      {"adders", {twice("clusters.adders", clusters.adders)}},
      {"multipliers", {twice("clusters.multipliers", clusters.multipliers)}},
      {"dividers", {twice("clusters.dividers", clusters.dividers)}},
      {"communication", {twice("clusters.comm_units", clusters.comm_units)}},
      {"scratchpads", {twice("clusters.scratchpad_words", clusters.scratchpad_words)}},
      {"LRFs",
       {twice("clusters.lrf_words", clusters.lrf_words),
        twice("clusters.multiplier_lrf_words", clusters.multiplier_lrf_words)}}};
  if (machine.word_bits < 64) easings.push_back({"the word size", {twice("word_bits", machine.word_bits)}});
  return easings;
}

}  // namespace

std::vector<Easing> easings_of(const Machine& machine, bool is_code_fixed) {
  std::vector<Easing> easings = easings_of_time(machine);
  if (!is_code_fixed) std::ranges::move(easings_of_code(machine), std::back_inserter(easings));
  std::erase_if(easings, [&](const Easing& each) { return !eased(machine, each.settings); });
  return easings;
}

std::optional<Machine> eased(Machine machine, const std::vector<Override>& settings) {
  try {
    for (const auto& [key, value] : settings) set_parameter(machine, key, value);
    check_consistency(machine);
    return machine;
  } catch (const MachineError&) {
    return std::nullopt;
  }
}

}  // namespace sf95c::report
