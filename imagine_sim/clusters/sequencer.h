#pragma once

#include <memory>

#include "core/isa/program.h"
#include "imagine_sim/clusters/state/trips.h"

namespace sf95c::sim {

/// The timing of a kernel without its values, for the fast engine: cycle for cycle the same `demand`,
/// `in_loop` and `done` as `ClusterArray`. A stalled cycle is one in which it is not advanced.
class Sequencer {
 public:
  Sequencer(const isa::Program& program, const Machine& machine);
  ~Sequencer();

  void start(const Launch& launch, const Endings& endings);
  bool done() const;
  StreamMask demand() const;
  bool in_loop() const;

  /// Of each block. With the kernel and the endings, they decide the whole sequence.
  std::span<const Trips> trips() const;

  /// A stretch from the present cycle in which `in_loop` stays the same and the demand is periodic: in its
  /// cycle i, the demand is pattern[(phase + i) % pattern.size()]. It has at least one cycle, unless done.
  struct Stretch {
    Cycles cycles = 0;
    std::span<const StreamMask> pattern;
    int phase = 0;
    bool in_loop = false;
  };
  Stretch stretch() const;

  /// Passes at most `stretch().cycles` cycles.
  void advance(Cycles cycles);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace sf95c::sim
