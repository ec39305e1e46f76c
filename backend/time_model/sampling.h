#pragma once

// Which iterations of a long loop the time model follows.

#include <cstdint>
#include <functional>
#include <vector>

namespace sf95c::plan {

struct Sample {
  std::int64_t iteration = 0;
  double weight = 1;  ///< How many it stands for.
};

struct Sampling {
  int ends = 1;            ///< At the start and at the finish, where the pipeline fills and drains.
  int middle = 2;          ///< Of each kind of the rest.
  bool is_spread = false;  ///< Over the whole loop, rather than side by side.
};

/// In their order. `kind_of` may be empty, if all are alike.
std::vector<Sample> sample(std::int64_t count, Sampling sampling,
                           const std::function<std::uint64_t(std::int64_t iteration)>& kind_of);

}  // namespace sf95c::plan
