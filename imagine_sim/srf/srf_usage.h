#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/isa/transfer.h"

namespace sf95c::sim {

inline std::int64_t end_of(isa::Descriptor stream) {
  return stream.start + stream.length;
}

inline bool overlap(isa::Descriptor a, isa::Descriptor b) {
  return std::max(a.start, b.start) < std::min(end_of(a), end_of(b));
}

/// The most SRF words that a changing set of streams has covered.
class SrfUsage {
 public:
  void add(std::span<const isa::Descriptor> streams);
  void remove(std::span<const isa::Descriptor> streams);
  std::int64_t peak_words() const { return peak_words_; }

 private:
  std::vector<isa::Descriptor> streams_;  ///< In order of start.
  std::int64_t total_words_ = 0;          ///< Overlaps counted again.
  std::int64_t peak_words_ = 0;
};

}  // namespace sf95c::sim
