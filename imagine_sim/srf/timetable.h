#pragma once

#include <limits>
#include <vector>

#include "core/machine/machine.h"

namespace sf95c::sim {

/// What one launch of a kernel asks of the SRF's port. Its times count the cycles in which the kernel has not
/// been stalled, so they hold whatever the port does.
struct Timetable {
  static constexpr Cycles never = std::numeric_limits<Cycles>::max();

  /// One turn of the port.
  struct Move {
    Cycles asked = never;   ///< The buffer asks for it once so many cycles have run,
    Cycles needed = never;  ///< and no more than so many can run until it has ended.
  };

  struct Stream {
    std::vector<Move> moves;     ///< In their order. The last is never asked for.
    std::int64_t position = 0;   ///< After the kernel's last word.
    std::int64_t looked_up = 0;  ///< The words that an indexed stream reads.
  };

  std::vector<Stream> streams;
  Cycles cycles = 0;  ///< The launch and all words.
};

}  // namespace sf95c::sim
