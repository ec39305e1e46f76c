#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "imagine_sim/memory/footprint.h"
#include "imagine_sim/memory/transfer.h"
#include "imagine_sim/statistics.h"

namespace sf95c::sim {

/// The address generators and the channels, as the controller sees them. Each engine has its own. In a core
/// cycle each busy generator delivers words and offers addresses, the one that has waited longest first, and
/// then the channels run the DRAM cycles that begin in it.
class MemorySystem {
 public:
  explicit MemorySystem(const Machine& machine)
      : footprint_(machine.memory_bytes()), other_footprint_(machine.memory_bytes()) {}
  virtual ~MemorySystem() = default;

  /// The generator is free. In the fast engine the values move now, and `indices` must outlast the transfer.
  virtual void start(int generator, const Transfer& transfer, std::span<const std::int32_t> indices) = 0;

  /// Runs at least the cycle `now`, and stops by `end` or after a cycle in which a transfer has finished.
  /// Returns the cycle after the last. The fast engine leaves it out while the memory is not busy.
  virtual Cycles run(Cycles now, Cycles end) = 0;

  /// Of the cycles before `now`.
  virtual DramCounters counters(Cycles now) = 0;

  /// For a report of deadlock.
  virtual std::string waits_for(int generator) const = 0;

  bool is_busy() const { return !turns_.empty(); }

  /// The generators whose transfers have finished, until the controller clears them.
  std::vector<int>& finished() { return finished_; }

  std::int64_t words_moved() const { return words_moved_; }
  std::int64_t footprint_words() const { return footprint_.count(); }

  /// Sets the footprint aside, and goes on with the one that was set aside.
  void exchange_footprint() { std::swap(footprint_, other_footprint_); }

 protected:
  /// What a generator has done in its turn.
  enum class Turn { served, waiting, finished };

  /// Gives each busy generator its turn in a cycle. Those that wait go ahead of those that were served.
  template <class TakeTurn>
  void take_turns(TakeTurn take_turn) {
    auto waiting_end = turns_.begin();
    for (auto turn = turns_.begin(); turn != turns_.end();) {
      const Turn outcome = take_turn(*turn);
      if (outcome == Turn::served) {
        ++turn;
      } else if (outcome == Turn::finished) {
        finished_.push_back(*turn);
        turn = turns_.erase(turn);
      } else {
        for (auto place = turn++; place != waiting_end; --place) std::iter_swap(place, place - 1);
        ++waiting_end;
      }
    }
  }

  std::vector<int> turns_;  ///< The busy generators; the one that has waited longest is first.
  std::vector<int> finished_;
  Footprint footprint_;
  std::int64_t words_moved_ = 0;

 private:
  Footprint other_footprint_;
};

}  // namespace sf95c::sim
