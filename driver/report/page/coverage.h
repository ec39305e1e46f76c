#pragma once

#include <algorithm>
#include <deque>
#include <utility>

#include "core/machine/machine.h"

namespace sf95c::report {

/// The cycles that lie in any of some spans, which come in the order of their ends and may overlap.
class Coverage {
 public:
  void add(Cycles start, Cycles end) {
    start = std::max(start, settled_);
    for (; !recent_.empty() && recent_.back().second >= start; recent_.pop_back()) {
      start = std::min(start, recent_.back().first);
      cycles_ -= recent_.back().second - recent_.back().first;
    }
    recent_.emplace_back(start, end);
    cycles_ += end - start;
    if (recent_.size() <= most_recent) return;
    settled_ = recent_.front().second;
    recent_.pop_front();
  }

  Cycles cycles() const { return cycles_; }

 private:
  /// A span that bridges more gaps than this fills only the last ones.
  static constexpr std::size_t most_recent = 256;

  std::deque<std::pair<Cycles, Cycles>> recent_;  ///< Apart from each other, and in order.
  Cycles settled_ = 0;                            ///< The end of those before them.
  Cycles cycles_ = 0;
};

}  // namespace sf95c::report
