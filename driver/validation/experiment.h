#pragma once

#include <vector>

#include "core/isa/program.h"
#include "core/machine/machine.h"
#include "imagine_sim/dram_command.h"
#include "imagine_sim/statistics.h"

namespace sf95c::validation {

/// What a number of rounds added to a run.
using Work = sim::Statistics;

/// A stream program of a set-up, a barrier, and one round of instructions that is repeated.
class Experiment {
 public:
  explicit Experiment(Machine machine);

  isa::Operand constant(std::int64_t value);

  /// Places the indices in memory, and returns their address.
  isa::Address add_indices(const std::vector<std::int32_t>& indices);

  /// Schedules the kernel, and loads it during the set-up.
  int add_kernel(const std::string& name, const isa::KernelGraph& graph);

  /// In the set-up, each instruction waits for all before it.
  void set_up(const isa::StreamInstruction& instruction);
  void describe_stream(int descriptor, isa::Descriptor stream);
  void describe_access(int number, const isa::AddressRegister& access);

  /// The instruction waits for its own completion in the round before, and for nothing else.
  void add_to_round(const isa::StreamInstruction& instruction);

  /// Runs the program with `rounds` rounds and with twice as many. The difference is the sustained rate: the
  /// set-up drops out, and what each instruction costs stays in. The log is that of the longer run.
  Work measure(int rounds, sim::DramLog* log = nullptr) const;

 private:
  Work run(int rounds, sim::DramLog* log) const;

  Machine machine_;
  isa::Program program_;
  std::vector<isa::HostInstruction> round_;
};

/// Schedules and runs a program in the .stream form.
Work run_stream_program(std::string_view text, const Machine& machine);

}  // namespace sf95c::validation
