#include "core/isa/program.h"

#include <algorithm>

namespace sf95c::isa {
namespace {

Address data_end(const Program& program, const Machine& machine) {
  Address end = first_address;
  for (const Data& data : program.data) end = std::max(end, data.address + data.bytes);
  return (end + machine.word_bytes() - 1) / machine.word_bytes() * machine.word_bytes();
}

std::int64_t image_bytes(const Kernel& kernel, const Machine& machine) {
  return std::ssize(kernel.microcode.value().words) * machine.microcontroller.instruction_words *
         machine.word_bytes();
}

int scratchpad_reach(Action action, Bits word, bool is_indexed, int words) {
  if (action != Action::scratch_read && action != Action::scratch_write) return 0;
  if (is_indexed) return words;
  return word < static_cast<Bits>(words) ? static_cast<int>(word) + 1 : 0;
}

int scratchpad_reach(const std::vector<KernelStep>& steps, int words) {
  int reach = 0;
  for (const KernelStep& step : steps) {
    const auto* op = std::get_if<KernelOp>(&step);
    reach = std::max(
        reach, op != nullptr ? scratchpad_reach(op->action, op->immediate, op->operands[0] != no_value, words)
                             : scratchpad_reach(std::get<KernelLoop>(step).body, words));
  }
  return reach;
}

int scratchpad_reach(const Microcode& microcode, int words) {
  int reach = 0;
  for (const MicroWord& word : microcode.words) {
    for (const MicroOp& op : word.ops) {
      reach =
          std::max(reach, scratchpad_reach(op.action, op.immediate, op.registers[0] != no_register, words));
    }
  }
  return reach;
}

}  // namespace

int scratchpad_in_use(const Program& program, const Machine& machine) {
  const int words = machine.clusters.scratchpad_words;
  int reach = 0;
  for (const Kernel& kernel : program.kernels) {
    reach = std::max(reach, kernel.graph ? scratchpad_reach(kernel.graph->body, words)
                                         : scratchpad_reach(kernel.microcode.value(), words));
  }
  return reach;
}

void place_kernels(Program& program, const Machine& machine) {
  Address image = data_end(program, machine);
  int store = 0;
  for (Kernel& kernel : program.kernels) {
    const int length = static_cast<int>(kernel.microcode.value().words.size());
    if (store + length > machine.microcontroller.store_instructions) store = 0;
    kernel.store_address = store;
    kernel.image_address = image;
    store += length;
    image += image_bytes(kernel, machine);
  }
}

Address static_end(const Program& program, const Machine& machine) {
  Address end = data_end(program, machine);
  for (const Kernel& kernel : program.kernels) {
    end = std::max(end, kernel.image_address + image_bytes(kernel, machine));
  }
  return end;
}

}  // namespace sf95c::isa
