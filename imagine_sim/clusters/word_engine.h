#pragma once

#include <vector>

#include "imagine_sim/clusters/cluster_array.h"
#include "imagine_sim/clusters/microcontroller.h"
#include "imagine_sim/clusters/state/cluster_state.h"

namespace sf95c::sim {

/// Executes a kernel one VLIW word a tick. This is the definition of what microcode does.
class WordEngine {
 public:
  /// Keeps references to both.
  WordEngine(const Machine& machine, ClusterState& state);

  /// Keeps references to the kernel and its outline.
  void start(const isa::Kernel& kernel, const isa::Outline& outline, const Launch& launch);
  bool done() const { return control_.done(); }
  StreamMask demand() const { return demand_; }
  bool in_loop() const { return !done() && control_.in_loop(); }
  const Endings& endings() const { return control_.endings(); }
  void tick(StreamPorts& ports);
  void flush(int stream, StreamPorts& ports);

 private:
  struct Result {
    const isa::MicroOp* op = nullptr;
    int active = 0;
  };

  /// The results that drive the buses in one cycle.
  struct Buses {
    std::vector<Result> results;
    std::vector<isa::Bits> words;  ///< A round for each result.
  };

  const isa::MicroWord& word() const { return code_->words[control_.first_word() + word_in_group_]; }
  int latency(const isa::MicroOp& op) const { return isa::latency(machine_, op.action, op.op, op.type); }
  Buses& buses_after(int cycles) { return pipeline_[(cycle_ + cycles) % pipeline_.size()]; }
  isa::Bits operand(const isa::MicroOp& op, int index, int cluster) const;

  void issue(const isa::MicroOp& op, int active, StreamPorts& ports);
  void read_round(int stream, std::span<isa::Bits> round, StreamPorts& ports);
  void read_conditionally(const isa::MicroOp& op, std::span<isa::Bits> results, StreamPorts& ports);
  void write_conditionally(const isa::MicroOp& op, int active, StreamPorts& ports);
  void look_up(const isa::MicroOp& op, std::span<isa::Bits> results, const StreamPorts& ports) const;
  bool holds(const isa::MicroOp& op, int cluster) const {
    return static_cast<std::uint32_t>(operand(op, 0, cluster)) != 0;
  }
  isa::Bits result_of(const isa::MicroOp& op, int cluster, int active) const;
  void write_scratchpad(const isa::MicroOp& op, int active);
  void drive_buses(StreamPorts& ports);
  void check_not_overwritten(int input) const;
  void log_use(const isa::MicroOp& op, int active);
  StreamMask next_demand();

  const Machine& machine_;
  ClusterState& state_;
  Microcontroller control_;
  std::vector<Buses> pipeline_;  ///< A ring, as long as the kernel's longest latency.

  const isa::Kernel* kernel_ = nullptr;
  const isa::Microcode* code_ = nullptr;
  std::vector<isa::Bits> arguments_;
  std::vector<isa::Descriptor> streams_;
  std::vector<std::int64_t> words_moved_;        ///< For each stream.
  std::vector<std::vector<isa::Bits>> in_hand_;  ///< Words between a conditional stream and its buffer.
  std::vector<Trips> trips_;
  std::size_t cycle_ = 0;
  int word_in_group_ = 0;
  StreamMask demand_ = 0;
};

}  // namespace sf95c::sim
