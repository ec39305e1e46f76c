#pragma once

#include <string>
#include <vector>

#include "core/machine/machine.h"
#include "imagine_sim/dram_command.h"

namespace sf95c::validation {

struct DramViolation {
  sim::DramCommand command;
  std::string rule;  ///< A key such as "t_rcd", or what else is wrong.
};

/// Every command of the log that breaks a rule of SDRAM. It shares no code or table with the channels: they
/// look ahead to when a command becomes legal, and this looks back at what came before it.
std::vector<DramViolation> check_dram_log(const sim::DramLog& log, const Machine::Memory& memory);

/// The DRAM commands of some runs, and the rules that they broke.
struct Audit {
  std::size_t commands = 0;
  std::vector<DramViolation> violations;

  void add(const sim::DramLog& log, const Machine::Memory& memory) {
    commands += log.size();
    for (const DramViolation& each : check_dram_log(log, memory)) violations.push_back(each);
  }
};

}  // namespace sf95c::validation
