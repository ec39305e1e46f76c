#pragma once

// How often each block of a kernel runs in one launch.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/isa/outline.h"
#include "imagine_sim/clusters/state/launch.h"

namespace sf95c::sim {

struct Trips {
  std::int64_t count = 0;
  int last_active = 0;  ///< Clusters that have an element in the last iteration.

  /// The clusters that run an iteration when `enclosing` of them run the block. Masks always cut off the
  /// highest clusters, so a number describes one.
  int active(std::int64_t iteration, int enclosing) const {
    return iteration == count - 1 ? std::min(last_active, enclosing) : enclosing;
  }
};

/// The iterations that each run of a loop which may end early has had in one launch, in the order of their
/// starts.
using Endings = std::vector<std::int64_t>;

/// Fills `trips` for each block. A block that would run no word gets none.
void count_trips(const isa::Outline& outline, const Launch& launch, int clusters, std::vector<Trips>& trips);

}  // namespace sf95c::sim
