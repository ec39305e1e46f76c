#pragma once

#include <map>
#include <memory>

#include "core/isa/program.h"
#include "imagine_sim/clusters/state/launch.h"
#include "imagine_sim/clusters/state/stream_log.h"
#include "imagine_sim/clusters/state/trips.h"
#include "imagine_sim/srf/srf_array.h"
#include "imagine_sim/statistics.h"

namespace sf95c::sim {

/// The clusters' side of their stream buffers. Each call moves one round, with a word for each cluster.
class StreamPorts {
 public:
  virtual ~StreamPorts() = default;

  /// Words past the stream's end are zero.
  virtual void read(int stream, std::span<isa::Bits> round) = 0;

  /// Only the first `active` words are written; the others, and those past the stream's end, leave the SRF as
  /// it was.
  virtual void write(int stream, std::span<const isa::Bits> round, int active) = 0;

  /// Of an indexed stream, within its length.
  virtual isa::Bits word_at(int stream, std::int64_t position) const = 0;
};

/// The clusters, with their LRFs and scratchpads, which keep their contents between kernels.
class ClusterArray {
 public:
  ClusterArray(const isa::Program& program, const Machine& machine);
  ~ClusterArray();

  // The reference engine: one VLIW word a cycle, on real LRFs. A stalled cycle is one without a tick.
  void start(const Launch& launch);
  bool done() const;
  StreamMask demand() const;  ///< Of the next tick.
  bool in_loop() const;       ///< Whether the next tick counts as `Cause::kernel_loop`.
  void tick(StreamPorts& ports);
  /// Once done: writes the words that fill no round of a conditional output.
  void flush(int stream, StreamPorts& ports);

  /// The fast engine: all that `start` and every tick would do to the streams, the clusters and the counters.
  /// Returns whether it took the vector path, rather than going word by word.
  bool evaluate(const Launch& launch, SrfArray& srf);

  /// Of the kernel that has last been evaluated.
  const Endings& endings() const;

  /// After a kernel: writes its results, and only those, to the microcontroller's registers.
  void deliver_results(std::span<isa::Bits> registers) const;

  /// Of the present or last kernel. It has every use that `demand` has shown.
  const StreamLog& log(int stream) const;

  const ClusterCounters& counters() const;

  /// By sum, what marked additions have rounded away since the last call. See core/isa/sum_marks.h.
  std::map<int, double> take_losses();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace sf95c::sim
