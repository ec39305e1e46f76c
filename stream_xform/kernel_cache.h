#pragma once

#include <vector>

#include "core/isa/microcode.h"
#include "core/machine/machine.h"
#include "dc_matrix/obstacle.h"

namespace sf95c::xform {

/// Schedules each kernel once, however many trials and versions have it.
class KernelCache {
 public:
  explicit KernelCache(const Machine& machine) : machine_(machine) {}

  /// The obstacle names what the machine has too little of.
  dc::Result<isa::Microcode> of(const isa::KernelGraph& graph, int free_scratchpad);

 private:
  struct Entry {
    isa::KernelGraph graph;
    int free_scratchpad = 0;
    dc::Result<isa::Microcode> outcome;
  };

  const Machine& machine_;
  std::vector<Entry> known_;
};

}  // namespace sf95c::xform
