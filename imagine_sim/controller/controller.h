#pragma once

#include <string>
#include <utility>
#include <vector>

#include "imagine_sim/controller/dependence_check.h"
#include "imagine_sim/controller/kernel_runner.h"
#include "imagine_sim/controller/microcode_loader.h"
#include "imagine_sim/controller/registers.h"
#include "imagine_sim/controller/scoreboard.h"
#include "imagine_sim/memory/fast/memory.h"
#include "imagine_sim/memory/reference/memory.h"
#include "imagine_sim/srf/srf_usage.h"

namespace sf95c::sim {

/// What the stream controller starts instructions on.
struct Units {
  Units(const isa::Program& program, const Machine& machine, const Settings& settings,
        MainMemory& main_memory)
      : audience(settings.observers, machine),
        srf(machine),
        port(machine, settings.engine, srf),
        fast_port(port),
        memory(settings.engine == Engine::fast
                   ? fast::make_memory(machine, settings, main_memory, srf, fast_port, audience)
                   : reference::make_memory(machine, settings, main_memory, port, audience)),
        kernels(program, machine, settings.engine, srf, fast_port),
        loader(program, machine, *memory, port) {}

  Audience audience;
  SrfArray srf;
  SrfPort port;
  FastPort fast_port;
  std::unique_ptr<MemorySystem> memory;
  KernelRunner kernels;
  MicrocodeLoader loader;
};

/// The stream controller. It acts between cycles: it completes what has finished, and picks the oldest
/// instruction whose dependences are met and whose unit is free. That one issues `controller.issue_cycles`
/// later, and only then is the next picked.
class Controller {
 public:
  static constexpr Cycles never = std::numeric_limits<Cycles>::max();

  Controller(const isa::Program& program, const Machine& machine, Engine engine, Units& units);

  void accept(const Command& command, int region, Cycles now);
  void watch_indices(IndexWatcher watcher) { index_watcher_ = std::move(watcher); }

  /// Before cycle `now`. Nothing happens unless a unit has finished or `now` is `next_issue`.
  void tick(Cycles now);
  Cycles next_issue() const { return next_issue_; }

  const Scoreboard& scoreboard() const { return scoreboard_; }
  bool is_issuing() const { return issuing_ != nullptr; }
  bool is_loading_microcode() const { return microcode_load_ != nullptr; }
  bool has_transfers() const { return unfinished_transfers_ > 0; }
  bool is_contended(isa::Address address, std::int64_t bytes, bool host_writes) const;

  /// Of the last read of a register; nothing until it has issued.
  std::optional<isa::Bits> answer() const { return answer_; }

  /// A line for each instruction, which says what it waits for.
  std::string describe_waits() const;

  void add_counters(Statistics& statistics) const;

  /// While the scoreboard is empty: sets the SRF's peak aside, and goes on with the one that was set aside.
  void exchange_srf_usage() { std::swap(srf_usage_, other_srf_usage_); }

 private:
  int free_generator() const;
  bool has_unit(const Instruction& instruction) const;
  void complete_finished(Cycles now);
  void complete(Instruction& instruction);
  void finish_task(Instruction& instruction, Cycles now);
  void issue(Instruction& instruction, Cycles now);
  void take_operands(Instruction& instruction);
  void show_indices(const Instruction& instruction) const;
  void rebind(Instruction& instruction);
  void start_microcode_load(Instruction& instruction);
  void start_kernel(Instruction& instruction);
  std::string waits_for(const Instruction& instruction) const;

  const isa::Program& program_;
  const Machine& machine_;
  Engine engine_;
  Units& units_;
  Scoreboard scoreboard_;
  ControllerRegisters registers_;

  /// The registers as they would be if instructions issued in program order. From these an instruction's
  /// streams and address range are known as soon as it is sent.
  ControllerRegisters sent_registers_;
  DependenceCheck dependence_check_;
  IndexWatcher index_watcher_;

  Instruction* issuing_ = nullptr;
  Cycles next_issue_ = never;
  Instruction* kernel_ = nullptr;

  Instruction* microcode_load_ = nullptr;
  std::vector<Instruction*> generator_users_;
  int unfinished_transfers_ = 0;
  std::optional<isa::Bits> answer_;

  SrfUsage srf_usage_;
  SrfUsage other_srf_usage_;
  std::vector<KernelCounters> kernel_counters_;
  std::int64_t microcode_loads_ = 0;
};

}  // namespace sf95c::sim
