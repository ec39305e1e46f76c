#pragma once

#include <algorithm>
#include <vector>

#include "backend/time_model/access_pattern.h"
#include "core/machine/address_map.h"

namespace sf95c::plan {

/// Walks the DRAM requests of a pattern. With bursts, the words of one of the last few need none.
class RequestWalk {
 public:
  /// `base` counts words, and `position` the elements of the transfer.
  RequestWalk(const AccessPattern& pattern, std::int64_t base, std::int64_t position, const AddressMap& map,
              const Machine& machine)
      : walk_(pattern, pattern.is_narrow ? 2 * base : base, position),
        map_(&map),
        element_bytes_(machine.word_bytes() / (pattern.is_narrow ? 2 : 1)),
        burst_elements_(machine.access_bytes() / element_bytes_),
        recent_(remembered_bursts(pattern, machine), -1),
        coming_(walk_.next()) {}

  /// Goes to the next request.
  void next() {
    map_->move(location_, coming_ * element_bytes_);
    words_ = 1;
    if (recent_.empty()) {
      coming_ = walk_.next();
      return;
    }
    const std::int64_t low = burst_elements_ - 1;
    recent_[oldest_] = coming_ | low;
    if (++oldest_ == recent_.size()) oldest_ = 0;
    for (;; ++words_) {
      const std::int64_t last = coming_ | low;
      words_ += static_cast<int>(walk_.skip_adjacent(last - coming_));
      coming_ = walk_.next();
      if (words_ >= most_words) return;
      if ((coming_ | low) != last && std::ranges::find(recent_, coming_ | low) == recent_.end()) return;
    }
  }

  const DramLocation& location() const { return location_; }

  /// Its own word, and those after it that need no request.
  int words() const { return words_; }

 private:
  /// Ends the walk of a pattern that never leaves its bursts.
  static constexpr int most_words = 2048;

  /// Rising addresses never return to a burst.
  static int remembered_bursts(const AccessPattern& pattern, const Machine& machine) {
    if (!machine.memory.has_bursts() || pattern.adds) return 0;
    const bool rises =
        pattern.scattered_over == 0 && pattern.interleaved == 1 && pattern.stride >= pattern.record_words;
    return rises ? 1 : machine.memory.merge_entries;
  }

  AddressWalk walk_;
  const AddressMap* map_;
  int element_bytes_;
  int burst_elements_;
  std::vector<std::int64_t> recent_;  ///< The last element of each.
  std::size_t oldest_ = 0;
  std::int64_t coming_;  ///< The element that makes the next request.
  DramLocation location_;
  int words_ = 0;
};

}  // namespace sf95c::plan
