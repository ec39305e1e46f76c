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

  /// How far the word at this position lies from the first.
  std::int64_t address_at(std::int64_t position) const {
    const auto word = static_cast<std::uint64_t>(position) * 0x9e3779b97f4a7c15U;
    if (scattered_over > 0)
      return static_cast<std::int64_t>(((word ^ word >> 29U) * word >> 20U) % scattered_over);
    const std::int64_t record =
        position / (interleaved * record_words) * interleaved + position % interleaved;
    return record * stride + position / interleaved % record_words;
  }
};

}  // namespace sf95c::plan
