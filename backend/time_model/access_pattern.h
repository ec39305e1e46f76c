#pragma once

#include <compare>
#include <cstdint>

namespace sf95c::plan {

/// The addresses of a transfer, in words.
struct AccessPattern {
  std::int64_t record_words = 1;
  std::int64_t stride = 1;
  std::int64_t interleaved = 1;     ///< Records whose words are taken in turn.
  std::int64_t scattered_over = 0;  ///< The words among which indices pick; 0 if it is strided.
  bool is_store = false;
  auto operator<=>(const AccessPattern&) const = default;
};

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
      const auto word = static_cast<std::uint64_t>(position_++) * 0x9e3779b97f4a7c15U;
      return base_ +
             static_cast<std::int64_t>(((word ^ word >> 29U) * word >> 20U) % pattern_.scattered_over);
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

 private:
  AccessPattern pattern_;
  std::int64_t base_;
  std::int64_t position_;
  std::int64_t turn_;  ///< Among the interleaved records.
  std::int64_t word_;  ///< Of the record.
  std::int64_t address_;
};

}  // namespace sf95c::plan
