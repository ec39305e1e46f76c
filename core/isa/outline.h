#pragma once

// The loops of well-formed microcode as a tree.

#include <vector>

#include "core/isa/microcode.h"

namespace sf95c::isa {

/// A loop, the whole kernel, or words between loops; the last two run like a loop of one trip.
struct Block {
  int begin = 0;
  int end = 0;
  int interval = 0;
  int stages = 1;
  TripCount trips = {.value = 1};
  bool is_loop = false;
  bool in_loop = false;  ///< It is a loop, or lies in one.

  /// The blocks that make it up, in order. Only a block without any runs words of its own, and a loop that
  /// may end has some.
  std::vector<int> inner;

  int copies() const { return (end - begin) / interval; }
  std::int64_t groups(std::int64_t iterations) const { return iterations > 0 ? iterations + stages - 1 : 0; }
  int first_word(std::int64_t group) const { return begin + static_cast<int>(group % copies()) * interval; }
};

/// Block 0 is the whole kernel, and each block comes before its inner ones.
using Outline = std::vector<Block>;

Outline outline_of(const Microcode& microcode);

/// The iterations of a loop whose trip count has this value.
constexpr std::int64_t iterations_for(const TripCount& trips, std::int64_t value, int clusters) {
  return value <= 0 ? 0 : trips.across_clusters ? (value - 1) / clusters + 1 : value;
}

/// The iterations of a loop whose trip count is a constant.
constexpr std::optional<std::int64_t> fixed_iterations(const TripCount& trips, int clusters) {
  if (trips.source != TripCount::Source::constant) return std::nullopt;
  return iterations_for(trips, trips.value, clusters);
}

/// The loop that reports speak of: the most deeply nested; then one that runs over data rather than a fixed
/// number of times; then the slowest. Null if there is none.
const MicroLoop* main_loop(const Microcode& microcode);

}  // namespace sf95c::isa
