#pragma once

// Finds the best code for one block: tries intervals and attempts, and checks each against the LRFs.

#include <optional>

#include "backend/kernel_sched/block_code.h"

namespace sf95c::sched {

/// How far a block gives up speed to save registers. It starts at 0, and rises while the block does not fit.
/// At the most, operations issue in source order and iterations do not overlap.
using Restraint = int;
constexpr Restraint most_restraint = 4;

/// What a loop does when its values do not fit the LRFs near its least interval.
enum class Remedy {
  spill,  ///< Stop, so that some are spilled. It suits a loop that has many values.
  wait,   ///< Go on to longer intervals. It suits one whose values outlive an interval, as no spill can.
};

struct LoopRequest {
  Restraint restraint = 0;
  int word_limit = 0;
  Remedy remedy = Remedy::spill;
  bool operator==(const LoopRequest&) const = default;
};

/// The code of the shortest interval that fits the LRFs and the limit on words. Failing that, the code that
/// comes nearest; or nothing, if no schedule was found at all.
std::optional<BlockCode> schedule_loop(const Blocks& kernel, int block, const Cluster& cluster,
                                       LoopRequest request);

/// `taken` counts, for each file, the registers that other blocks hold.
BlockCode schedule_straight(const Blocks& kernel, int block, const Cluster& cluster, Restraint restraint,
                            const Homes& homes, const std::vector<int>& taken);

}  // namespace sf95c::sched
