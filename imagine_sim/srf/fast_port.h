#pragma once

#include <vector>

#include "imagine_sim/srf/srf_port.h"
#include "imagine_sim/srf/timetable.h"

namespace sf95c::sim {

/// The fast engine's clock for the SRF's port, which goes from move to move. It stands in for a running
/// kernel too, whose requests and stalls follow from a timetable. The other clients use their buffers as in
/// the reference engine, once the port has caught up with them.
class FastPort {
 public:
  explicit FastPort(SrfPort& port) : port_(port) {}

  SrfPort& buffers() { return port_; }

  /// Simulates the cycles before `end`, which must not take the kernel past its timetable's end.
  void catch_up(Cycles end);

  /// Takes over the first cluster buffers, which have just been opened. The timetable must last until
  /// `hand_back`.
  void follow(const Timetable& timetable);

  /// The cycles of the timetable that have run.
  Cycles kernel_cycles() const { return done_; }

  /// Once all have: leaves the buffers as the kernel's words would have.
  void hand_back();

 private:
  static constexpr int no_lane = -1;
  static constexpr int most_lanes = 64;

  /// One of the kernel's streams.
  struct Lane {
    Timetable::Move next;
    std::int64_t rank = 0;  ///< When it was last served, times `most_lanes`, plus its number.
    const Timetable::Move* place = nullptr;
  };

  Cycles next_stall() const;
  bool begin_move(Cycles now, Cycles done);

  SrfPort& port_;
  const Timetable* timetable_ = nullptr;
  std::vector<Lane> lanes_;
  int moving_ = no_lane;
  Cycles now_ = 0;
  Cycles done_ = 0;
  Cycles stall_ = Timetable::never;  ///< The most that `done_` can reach until another move ends.
};

}  // namespace sf95c::sim
