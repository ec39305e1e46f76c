#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <vector>

#include "core/isa/transfer.h"
#include "core/machine/machine.h"

namespace sf95c::plan {

/// The addresses of a transfer, in elements.
struct AccessPattern {
  std::int64_t record_words = 1;
  std::int64_t stride = 1;
  std::int64_t interleaved = 1;     ///< Records whose words are taken in turn.
  std::int64_t scattered_over = 0;  ///< The records among which indices pick; 0 if it is strided.
  bool is_store = false;

  // These matter only with bursts.
  bool is_narrow = false;  ///< Two elements fill a word of memory.
  bool adds = false;       ///< It reads and writes each element by itself.

  auto operator<=>(const AccessPattern&) const = default;
  void append_to(std::vector<std::int64_t>& key) const {
    key.insert(key.end(), {record_words, stride, interleaved, scattered_over,
                           (is_store ? 1 : 0) + (is_narrow ? 2 : 0) + (adds ? 4 : 0)});
  }
};

/// Of a transfer of so many records. Indices are taken to be random.
AccessPattern pattern_of(const isa::AddressRegister& access, std::int64_t records, bool is_store, bool adds,
                         const Machine& machine);

/// Walks the words of a pattern, without a division for each.
class AddressWalk {
 public:
  /// Starts at that word of the transfer.
  AddressWalk(const AccessPattern& pattern, std::int64_t base, std::int64_t position)
      : pattern_(pattern),
        base_(base),
        position_(position),
        turn_(position % pattern.interleaved),
        word_(position / pattern.interleaved % pattern.record_words),
        address_(base + word_ +
                 (position / (pattern.interleaved * pattern.record_words) * pattern.interleaved + turn_) *
                     pattern.stride) {}

  std::int64_t next() {
    if (pattern_.scattered_over > 0) {
      const std::int64_t round = position_ / pattern_.interleaved;
      const std::int64_t record =
          round / pattern_.record_words * pattern_.interleaved + position_++ % pattern_.interleaved;
      const auto hash = static_cast<std::uint64_t>(record) * 0x9e3779b97f4a7c15U;
      const auto index =
          static_cast<std::int64_t>(((hash ^ hash >> 29U) * hash >> 20U) % pattern_.scattered_over);
      return base_ + index * pattern_.stride + round % pattern_.record_words;
    }
    const std::int64_t address = address_;
    address_ += pattern_.stride;
    if (++turn_ < pattern_.interleaved) return address;
    turn_ = 0;
    if (++word_ < pattern_.record_words) {
      address_ += 1 - pattern_.interleaved * pattern_.stride;
    } else {
      address_ -= word_ - 1;
      word_ = 0;
    }
    return address;
  }

  /// Passes over at most so many of the words that directly follow the last in memory. Returns their number.
  std::int64_t skip_adjacent(std::int64_t most) {
    if (pattern_.scattered_over > 0 || pattern_.interleaved > 1) return 0;
    if (pattern_.record_words > 1 || pattern_.stride != 1) {
      most = word_ == 0 ? 0 : std::min(most, pattern_.record_words - 1 - word_);
      word_ += most;
    }
    address_ += most;
    return most;
  }

 private:
  AccessPattern pattern_;
  std::int64_t base_;
  std::int64_t position_;
  std::int64_t turn_;  ///< Among the interleaved records.
  std::int64_t word_;  ///< Of the record.
  std::int64_t address_;
};

}  // namespace sf95c::plan
