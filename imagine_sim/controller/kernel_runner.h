#pragma once

#include <string>
#include <vector>

#include "imagine_sim/clusters/cluster_array.h"
#include "imagine_sim/clusters/sequencer.h"
#include "imagine_sim/controller/instruction.h"
#include "imagine_sim/controller/irregular_streams.h"
#include "imagine_sim/controller/timetables.h"
#include "imagine_sim/srf/fast_port.h"

namespace sf95c::sim {

/// The microcontroller's dealings with the rest of the chip, for one kernel: the launch, during which the
/// input buffers fill; its words, each of which waits for the buffers that it uses; the draining of the
/// output buffers; and one cycle to signal completion.
class KernelRunner : private StreamPorts {
 public:
  KernelRunner(const isa::Program& program, const Machine& machine, Engine engine, SrfArray& srf,
               FastPort& port);

  /// The instruction must outlast the kernel.
  void start(const Instruction& instruction, std::span<const isa::Bits> registers);

  /// One cycle. Returns whether the kernel has finished. The fast engine needs it only after the last word.
  bool tick();

  /// In the fast engine: the kernel's words take at least so many more cycles, in which the port stands in
  /// for it.
  Cycles cycles_left() const { return timetabled_ - followed_; }

  /// The port has simulated so many of them.
  void follow_port(Cycles cycles);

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
  bool can_pass(StreamMask demand) const;
  void pass(StreamMask demand);
  bool flush();
  bool drain();
  void check_outputs() const;
  const std::vector<isa::KernelStream>& declared() const;

  const isa::Program& program_;
  Engine engine_;
  SrfArray& srf_;
  FastPort& fast_port_;
  SrfPort& port_;
  std::span<StreamBuffer> buffers_;
  int cluster_count_;
  int launch_cycles_;
  ClusterArray clusters_;
  Sequencer sequencer_;
  IrregularStreams irregular_;
  Timetables timetables_;

  const Instruction* instruction_ = nullptr;
  std::vector<isa::Bits> arguments_;
  int launch_left_ = 0;
  bool is_draining_ = false;
  Cycles timetabled_ = 0;
  Cycles followed_ = 0;
  Activity activity_;
};

}  // namespace sf95c::sim
