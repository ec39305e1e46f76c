#pragma once

#include <string>
#include <variant>
#include <vector>

#include "core/isa/microcode.h"
#include "core/machine/machine.h"

namespace sf95c::xform {

/// Schedules each kernel once, however many trials and versions have it.
class Schedules {
 public:
  explicit Schedules(const Machine& machine) : machine_(machine) {}

  /// As `sched::schedule_kernel`.
  isa::Microcode of(const isa::KernelGraph& graph, int free_scratchpad);

 private:
  struct Entry {
    isa::KernelGraph graph;
    int free_scratchpad = 0;
    std::variant<isa::Microcode, std::string> outcome;  ///< Or why it does not fit.
  };

  const Machine& machine_;
  std::vector<Entry> known_;
};

}  // namespace sf95c::xform
