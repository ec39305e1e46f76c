#pragma once

#include <span>
#include <utility>
#include <vector>

#include "imagine_sim/srf/srf_port.h"
#include "imagine_sim/srf/timetable.h"

namespace sf95c::sim {

/// The fast engine's clock for the SRF's port, which goes from move to move. It stands in for a running
/// kernel too, whose requests and stalls follow from a timetable. The other clients use their buffers as in
/// the reference engine, once the port has caught up with them.
class FastPort {
 public:
  explicit FastPort(SrfPort& port) : port_(port), slots_(32 * port.cluster_buffers().size()) {}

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
  /// One of the kernel's streams.
  struct Lane {
    const Timetable::Move* place = nullptr;  ///< Its next move.
    std::int64_t last_served = 0;
    int number = 0;
  };

  Cycles reach(Cycles cycles);
  std::pair<Lane*, Cycles> first_to_ask(Cycles ready) const;
  void begin_move(Lane* lane, Cycles now);
  void end_move();

  SrfPort& port_;
  const Timetable* timetable_ = nullptr;
  std::vector<Lane> slots_;
  std::span<Lane> lanes_;        ///< The least recently served is first. They slide along the slots.
  bool is_moving_lane_ = false;  ///< The last.
  Cycles now_ = 0;
  Cycles done_ = 0;
  Cycles stall_ = Timetable::never;  ///< No stream stalls the kernel before so many cycles have run.
};

}  // namespace sf95c::sim
