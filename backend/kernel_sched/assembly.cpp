#include "backend/kernel_sched/assembly.h"

#include <algorithm>

namespace sf95c::sched {
namespace {

void number_registers(isa::MicroWord& word, const std::vector<int>& index, const Allocation& allocation) {
  for (isa::MicroOp& op : word.ops) {
    for (int& number : op.registers) {
      if (number != isa::no_register) number = allocation.numbers[index[number]];
    }
    for (isa::LrfRegister& to : op.destinations) to.number = allocation.numbers[index[to.number]];
  }
  std::ranges::stable_sort(word.ops, {},
                           [](const isa::MicroOp& op) { return std::pair(op.unit.kind, op.unit.index); });
}

}  // namespace

isa::Microcode assemble(const Blocks& kernel, std::vector<BlockCode> codes, const LinkedRegisters& linked,
                        const Allocation& allocation, const KernelBounds& bounds) {
  isa::Microcode microcode = {.streams = kernel.streams};
  std::vector<int> begins;
  std::vector<int> ends;
  for (int block = 0; block < kernel.size(); ++block) {
    begins.push_back(static_cast<int>(microcode.words.size()));
    for (isa::MicroWord& word : codes[block].words) {
      number_registers(word, linked.index[block], allocation);
      microcode.words.push_back(std::move(word));
    }
    ends.push_back(static_cast<int>(microcode.words.size()));
    microcode.words.resize(microcode.words.size() + codes[block].drain);
  }

  auto bound = bounds.loops.begin();
  for (const Loop& loop : kernel.loops) {
    isa::MicroLoop described = {begins[loop.first], ends[loop.last], loop.trips};
    described.interval = described.end - described.begin;
    if (loop.is_innermost()) {
      described.interval = codes[loop.first].interval;
      described.stages = codes[loop.first].stages;
      // A spill may save a copy, and so get under the bound of the graph as it was selected.
      const IntervalBound least =
          std::ranges::min(*bound++, codes[loop.first].bound, {}, &IntervalBound::interval);
      described.min_interval = least.interval;
      described.bound = least.cause;
    }
    if (described.end > described.begin) microcode.loops.push_back(described);
  }
  return microcode;
}

}  // namespace sf95c::sched
