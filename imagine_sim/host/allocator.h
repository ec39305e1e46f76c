#pragma once

#include <map>
#include <optional>
#include <set>
#include <utility>

#include "core/isa/transfer.h"

namespace sf95c::sim {

/// Shares out the memory above the static data: the heap grows up from it, and frames down from the top.
class Allocator {
 public:
  /// Everything starts at a multiple of 16 bytes, and of `burst_bytes`.
  Allocator(isa::Address begin, isa::Address end, int burst_bytes = 0);

  /// From the smallest free block that is large enough, else from new memory. Nothing if there is no room.
  std::optional<isa::Address> allocate(std::int64_t bytes);

  /// The bytes that became free, or nothing if no allocation starts at the address.
  std::optional<std::int64_t> release(isa::Address address);

  std::optional<isa::Address> push_frame(std::int64_t bytes);
  void pop_frame(std::int64_t bytes) { frames_begin_ += aligned(bytes); }

 private:
  std::int64_t aligned(std::int64_t bytes) const { return (bytes + alignment_ - 1) & -alignment_; }
  void add_hole(isa::Address address, std::int64_t bytes);
  void remove_hole(isa::Address address, std::int64_t bytes);

  std::int64_t alignment_;
  isa::Address heap_end_;
  isa::Address frames_begin_;
  std::map<isa::Address, std::int64_t> allocations_;

  // Free blocks below `heap_end_`. No two touch, and none touches the end.
  std::map<isa::Address, std::int64_t> holes_;
  std::set<std::pair<std::int64_t, isa::Address>> holes_by_size_;
};

}  // namespace sf95c::sim
