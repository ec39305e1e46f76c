#pragma once

#include <algorithm>
#include <vector>

#include "core/machine/machine.h"

namespace sf95c::report {

/// A level over time, summed in bins that grow wider with the run, so that there are never many.
class Bins {
 public:
  static constexpr Cycles most = 4096;

  /// What the width becomes in a run so long.
  static Cycles width_for(Cycles cycles) {
    Cycles width = 1;
    while (width * most < cycles) width *= 2;
    return width;
  }

  void add(Cycles start, Cycles end, double level) {
    reach(end);
    for (Cycles bin = start / width_; bin * width_ < end; ++bin)
      sums_[bin] +=
          level * static_cast<double>(std::min(end, (bin + 1) * width_) - std::max(start, bin * width_));
  }

  /// The mean level in each bin of a run so long.
  std::vector<double> means(Cycles cycles) {
    reach(cycles);
    std::vector<double> levels;
    for (Cycles bin = 0; bin * width_ < cycles; ++bin)
      levels.push_back(sums_[bin] / static_cast<double>(std::min(width_, cycles - bin * width_)));
    return levels;
  }

 private:
  void reach(Cycles end) {
    for (; width_ * most < end; width_ *= 2) {
      for (Cycles bin = 0; bin < most; ++bin)
        sums_[bin] = bin < most / 2 ? sums_[2 * bin] + sums_[2 * bin + 1] : 0;
    }
  }

  Cycles width_ = 1;
  std::vector<double> sums_ = std::vector<double>(most);
};

}  // namespace sf95c::report
