#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/machine/machine.h"

namespace sf95c::sim {

/// What the values of one launch decide about the timing of a conditional or indexed stream.
struct StreamLog {
  struct Use {
    /// Of a conditional stream: 1 if it moves a round to or from the buffer. Of an indexed one: the turns
    /// that it needs of the SRF's port.
    std::uint8_t turns = 0;
    std::uint8_t words = 0;
  };

  std::vector<Use> uses;   ///< In the order of their issue.
  std::int64_t words = 0;  ///< That a conditional stream has been given or asked for.

  /// An input takes a round from its buffer when the words in hand run short. An output gives one when it
  /// has one whole.
  void add_conditional(int count, bool is_output, int clusters) {
    const int in_hand = static_cast<int>((is_output ? words : -words) & (clusters - 1));
    const bool moves = is_output ? in_hand + count >= clusters : in_hand < count;
    uses.push_back({static_cast<std::uint8_t>(moves), static_cast<std::uint8_t>(count)});
    words += count;
  }
};

/// One lookup by the clusters in an indexed stream of `length` words. In a turn, the port reads one word from
/// each column of the SRF, a column being the words at one place of every block.
StreamLog::Use indexed_use(std::span<const std::int32_t> indices, std::int64_t length,
                           const Machine& machine);

}  // namespace sf95c::sim
