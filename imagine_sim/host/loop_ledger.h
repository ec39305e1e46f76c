#pragma once

#include <utility>
#include <vector>

#include "core/isa/bytecode.h"
#include "imagine_sim/statistics.h"

namespace sf95c::sim {

/// Shares out among the program's loops the cycles in which the host works alone. Its clock counts only
/// those.
class LoopLedger {
 public:
  explicit LoopLedger(std::size_t loops) : cycles_(loops + 1) {}

  /// Negative outside all loops.
  int present() const { return present_; }

  void enter(int loop, Cycles clock) {
    cycles_[1 + std::exchange(present_, loop)] += clock - std::exchange(since_, clock);
  }

  void add_to(std::vector<Activity>& loops, Cycles clock) const {
    for (int loop = 0; loop < std::ssize(loops); ++loop) {
      const Cycles cycles = cycles_[1 + loop] + (loop == present_ ? clock - since_ : 0);
      loops[loop][Cause::host_scalar] += cycles;
      loops[loop].host_busy += cycles;
    }
  }

 private:
  std::vector<Cycles> cycles_;
  int present_ = isa::callers_loop;
  Cycles since_ = 0;
};

}  // namespace sf95c::sim
