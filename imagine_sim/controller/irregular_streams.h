#pragma once

#include <deque>
#include <span>
#include <vector>

#include "imagine_sim/clusters/cluster_array.h"
#include "imagine_sim/srf/srf_port.h"

namespace sf95c::sim {

/// What the conditional and indexed streams of a running kernel need of their buffers. It follows the logs
/// that the clusters keep, cycle by cycle, for the reference engine.
class IrregularStreams {
 public:
  IrregularStreams(const ClusterArray& clusters, SrfPort& port) : clusters_(clusters), port_(port) {}

  void start(std::span<const isa::KernelStream> streams);

  /// The streams of which the demand moves a round.
  StreamMask rounds(StreamMask demand) const;

  /// The indexed streams whose words are due, and that the port has not yet read.
  StreamMask late(StreamMask demand) const;

  /// The word with that demand has run.
  void pass(StreamMask demand);

 private:
  /// The bits of a demand that are its concern.
  StreamMask bits() const { return conditional_ | indexed_ | addresses_; }

  struct Progress {
    std::size_t uses = 0;
    std::deque<std::int64_t> awaited;  ///< For each lookup in flight, what its buffer must reach.
  };

  const ClusterArray& clusters_;
  SrfPort& port_;
  StreamMask conditional_ = 0;
  StreamMask indexed_ = 0;
  StreamMask addresses_ = 0;
  std::vector<Progress> progress_;
};

}  // namespace sf95c::sim
