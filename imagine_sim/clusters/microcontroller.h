#pragma once

#include <span>
#include <vector>

#include "imagine_sim/clusters/state/trips.h"

namespace sf95c::sim {

/// Walks a kernel one group at a time: the words between two loops, or one interval of an innermost loop.
class Microcontroller {
 public:
  /// Keeps a reference to `outline`. The `endings` are given if the values have been worked out already.
  void start(const isa::Outline& outline, std::span<const Trips> trips, int clusters, Endings endings = {});
  bool done() const { return frames_.empty(); }

  // Of the present group.
  int first_word() const;
  int words() const { return block().interval; }
  bool in_loop() const;

  /// The clusters that run the operations of this stage; 0 if their iteration does not exist.
  int active(int stage) const;

  /// How many groups from this one on have every stage enabled.
  std::int64_t full_groups() const;

  /// Passes one group, or at most `full_groups()`.
  void advance(std::int64_t groups = 1);

  /// This is the last iteration of the loop around the present group.
  void end_loop();

  const Endings& endings() const { return endings_; }

 private:
  struct Frame {
    int block = 0;
    int enclosing = 0;  ///< Clusters that the loops around it leave unmasked.
    std::int64_t groups = 0;
    std::size_t ending = 0;  ///< Its entry, if it may end early.
    std::int64_t group = 0;
    std::size_t next_inner = 0;
  };

  const isa::Block& block() const { return (*outline_)[frames_.back().block]; }
  const Trips& trips() const { return trips_[frames_.back().block]; }
  void enter(int block, int enclosing);
  void find_words();

  const isa::Outline* outline_ = nullptr;
  std::vector<Trips> trips_;
  std::vector<Frame> frames_;
  Endings endings_;
  std::size_t next_ending_ = 0;
};

}  // namespace sf95c::sim
