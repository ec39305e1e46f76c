#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "core/isa/operation.h"

namespace sf95c::sim {

/// A few blocks of one stream, between the SRF's port and a client: the clusters, an address generator or the
/// control store. Positions count words from the stream's start. Only the port moves them.
class StreamBuffer {
 public:
  /// The words that the client has taken or given.
  std::int64_t position() const { return position_; }
  std::int64_t length() const { return length_; }

  /// Whether the words before `end` are there to take, or have room to be given.
  bool can_reach(std::int64_t end) const { return end <= limit_; }
  std::int64_t limit() const { return limit_; }

  /// Whether the port has moved the whole stream.
  bool is_finished() const { return moved_ == length_; }

  // The words themselves, which only the reference engine puts here.
  isa::Bits get(std::int64_t position) const { return words_[position & ring_mask_].bits; }
  void set(std::int64_t position, isa::Bits bits) { words_[position & ring_mask_] = {bits, true}; }
  void mask(std::int64_t position) { words_[position & ring_mask_].is_written = false; }

 private:
  friend class FastPort;
  friend class SrfPort;
  static constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();

  struct Word {
    isa::Bits bits = 0;
    bool is_written = false;
  };

  std::int64_t position_ = 0;
  std::int64_t limit_ = 0;
  std::int64_t request_at_ = never;  ///< The position at which it next asks for the port.
  std::int64_t length_ = 0;
  std::int64_t moved_ = 0;  ///< By the port.
  std::int64_t start_ = 0;
  std::int64_t last_served_ = 0;  ///< The number of that turn of the port.
  bool writes_srf_ = false;
  bool is_indexed_ = false;  ///< Its positions count a block for each turn of the port.
  std::int64_t ring_mask_ = 0;
  std::vector<Word> words_;
};

}  // namespace sf95c::sim
