#pragma once

// The trip counts for which microcode is compared with its graph.

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "core/isa/outline.h"

namespace sf95c::isa::verifier {

/// Says how often each loop runs. A loop of the graph and one of the microcode are the same if they have the
/// same trip count and lie equally deep.
class Trial {
 public:
  explicit Trial(int clusters) : clusters_(clusters) {}

  std::int64_t iterations(const TripCount& trips, int depth) const;
  void set(const TripCount& trips, int depth, std::int64_t iterations);

  /// Whether the loop can have masked clusters in its last iteration.
  bool masks(const TripCount& trips) const;

  /// The depth of the loops inside one. A loop of one iteration need not stay a loop, so it does not count.
  int depth_inside(const TripCount& trips, int depth) const;

  /// Such as "loops of 2, 5 iterations".
  std::string describe() const;

 private:
  using Key = std::tuple<int, TripCount::Source, int, int, bool, bool>;
  static Key key_of(const TripCount& trips, int depth);

  int clusters_;
  std::map<Key, std::int64_t> iterations_;
};

/// Each loop in turn runs every number of iterations from none to enough for its pipeline to fill and to end
/// on each copy, while the others run twice. A long constant count is cut to one that ends on the same copy,
/// and a loop that may end early also ends after one.
std::vector<Trial> trials_for(const Outline& outline, int clusters);

}  // namespace sf95c::isa::verifier
