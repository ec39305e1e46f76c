#pragma once

#include <vector>

#include "imagine_sim/controller/instruction.h"
#include "imagine_sim/memory/memory_system.h"
#include "imagine_sim/srf/srf_port.h"

namespace sf95c::sim {

/// The control store, and the one microcode load that can run at a time. A load goes piece by piece: a
/// transfer fills the staging area, and then the control store takes it from the SRF, one word a cycle.
class MicrocodeLoader {
 public:
  MicrocodeLoader(const isa::Program& program, const Machine& machine, MemorySystem& memory, SrfPort& port);

  bool holds(int kernel) const { return is_held_[kernel]; }

  /// Whether the two kernels have places of the control store in common.
  bool share_places(int kernel, int other) const;

  /// The instruction keeps the generator until it is complete.
  void start(const Instruction& instruction, int generator);

  /// Its generator has finished.
  void store_piece();

  bool is_storing() const { return is_storing_; }

  /// While it is storing. Returns whether the piece is in the control store.
  bool tick() {
    if (buffer_.can_reach(buffer_.position() + 1)) port_.pass(buffer_, buffer_.position() + 1);
    is_storing_ = buffer_.position() < buffer_.length();
    piece_is_stored_ = !is_storing_;
    return piece_is_stored_;
  }

  /// While it is storing: the cycles in which it will certainly take a word, and not the last of a block.
  Cycles quiet_cycles() const {
    const std::int64_t position = buffer_.position();
    const std::int64_t last = std::min(position | (machine_.block_words() - 1), buffer_.length() - 1);
    return buffer_.can_reach(position + 1) ? last - position : 0;
  }

  /// In place of so many ticks, at most those.
  void skip(Cycles cycles) { port_.pass(buffer_, buffer_.position() + cycles); }

  /// Between cycles: goes on to the next piece if it is time, and returns whether the load is complete.
  bool proceed();

 private:
  void fetch_piece();

  const isa::Program& program_;
  const Machine& machine_;
  MemorySystem& memory_;
  SrfPort& port_;
  StreamBuffer& buffer_;
  std::vector<bool> is_held_;

  const Instruction* instruction_ = nullptr;
  int generator_ = 0;
  isa::Descriptor piece_;
  std::int64_t fetched_ = 0;  ///< Words of the image.
  bool is_storing_ = false;
  bool piece_is_stored_ = false;
};

}  // namespace sf95c::sim
