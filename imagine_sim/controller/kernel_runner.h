#pragma once

#include <bit>
#include <string>
#include <utility>
#include <vector>

#include "imagine_sim/clusters/cluster_array.h"
#include "imagine_sim/clusters/sequencer.h"
#include "imagine_sim/controller/instruction.h"
#include "imagine_sim/controller/irregular_streams.h"
#include "imagine_sim/controller/known_endings.h"
#include "imagine_sim/srf/srf_port.h"

namespace sf95c::sim {

/// The microcontroller's dealings with the rest of the chip, for one kernel: the launch, during which the
/// input buffers fill; its words, each of which waits for the buffers that it uses; the draining of the
/// output buffers; and one cycle to signal completion.
class KernelRunner : private StreamPorts {
 public:
  KernelRunner(const isa::Program& program, const Machine& machine, Engine engine, SrfArray& srf,
               SrfPort& port);

  /// The instruction must outlast the kernel.
  void start(const Instruction& instruction, std::span<const isa::Bits> registers);

  /// The reference engine's cycle. Like `step`, it returns whether the kernel has finished.
  bool tick();

  /// The fast engine's cycle, while a kernel runs.
  bool step() {
    if (stretch_left_ == 0) return step_between_stretches();
    const StreamMask demand = stretch_.pattern[stretch_.phase];
    if (demand != 0) {
      if (!can_pass(demand)) return spend(Cause::srf_stall);
      pass(demand);
    }
    if (++stretch_.phase == std::ssize(stretch_.pattern)) stretch_.phase = 0;
    --stretch_left_;
    return spend(stretch_.in_loop ? Cause::kernel_loop : Cause::kernel_startup);
  }

  /// The fast engine's cycles and the port's, while no other unit is busy: until the kernel has finished, or
  /// `pause`. It may go on to `end` if it knows how the kernel finishes. Returns the cycle after the last.
  Cycles run_alone(Cycles now, Cycles pause, Cycles end);

  bool is_running() const { return instruction_ != nullptr; }

  /// The cycles that kernels have taken, by cause.
  const Activity& activity() const { return activity_; }

  const ClusterArray& clusters() const { return clusters_; }
  ClusterArray& clusters() { return clusters_; }

  /// Once it has finished: the words in one of its output streams.
  std::int64_t length_written(int stream) const { return buffers_[stream].length(); }

  /// For a report of deadlock.
  std::string waits_for() const;

 private:
  void read(int stream, std::span<isa::Bits> round) override;
  void write(int stream, std::span<const isa::Bits> round, int active) override;
  isa::Bits word_at(int stream, std::int64_t position) const override;

  bool spend(Cause cause) {
    ++activity_[cause];
    return false;
  }
  std::int64_t round_end(const StreamBuffer& buffer) const {
    return std::min(buffer.position() + cluster_count_, buffer.length());
  }
  bool can_pass(StreamMask demand) const {
    if ((demand & irregular_.bits()) != 0) {
      if (irregular_.late(demand) != 0) return false;
      demand = irregular_.rounds(demand);
    }
    for (; demand != 0; demand &= demand - 1) {
      const StreamBuffer& buffer = buffers_[std::countr_zero(demand)];
      if (!buffer.can_reach(round_end(buffer))) return false;
    }
    return true;
  }
  void pass(StreamMask demand) {
    if ((demand & irregular_.bits()) != 0) irregular_.pass(std::exchange(demand, irregular_.rounds(demand)));
    for (; demand != 0; demand &= demand - 1) {
      StreamBuffer& buffer = buffers_[std::countr_zero(demand)];
      port_.pass(buffer, round_end(buffer));
    }
  }
  bool step_between_stretches();
  Cycles unstalled_cycles() const { return activity_[Cause::kernel_loop] + activity_[Cause::kernel_startup]; }
  Cycles step_alone(Cycles now, Cycles end, Cycles most_unstalled);
  Cycles recall_ending(Cycles now, Cycles end);
  bool flush();
  bool drain();
  void check_outputs() const;
  const std::vector<isa::KernelStream>& declared() const;

  const isa::Program& program_;
  Engine engine_;
  SrfArray& srf_;
  SrfPort& port_;
  std::span<StreamBuffer> buffers_;
  int cluster_count_;
  int launch_cycles_;
  ClusterArray clusters_;
  Sequencer sequencer_;
  IrregularStreams irregular_;
  KnownEndings endings_;

  const Instruction* instruction_ = nullptr;
  std::vector<isa::Bits> arguments_;
  Cycles unstalled_at_launch_ = 0;
  int launch_left_ = 0;
  bool is_draining_ = false;
  Sequencer::Stretch stretch_;  ///< The sequencer stands at its start; its phase is that of the next cycle.
  Cycles stretch_left_ = 0;
  Activity activity_;
};

}  // namespace sf95c::sim
