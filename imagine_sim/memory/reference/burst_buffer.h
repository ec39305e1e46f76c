#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "imagine_sim/memory/reference/request.h"

namespace sf95c::sim::reference {

/// The last few bursts of one transfer, into which its address generator merges words. The words of a load
/// share the read of their burst. A burst of a store is written when it is whole, when it is the oldest and
/// its place is needed, or at the transfer's end; what it lacks is masked.
class BurstBuffer {
 public:
  struct Burst {
    DramLocation location;
    Receipt receipt;
    std::uint64_t mask = 0;
    std::shared_ptr<BurstData> data;
  };

  explicit BurstBuffer(const Machine& machine)
      : bytes_(machine.access_bytes()),
        entries_(machine.memory.merge_entries),
        // A burst that has lost its entry lasts until its words have left the reorder buffer.
        ring_(machine.memory.has_bursts()
                  ? std::bit_ceil<unsigned>(machine.memory.reorder_entries + machine.memory.merge_entries)
                  : 0) {}

  bool is_empty() const { return open_.empty(); }
  bool is_full() const { return std::ssize(open_) == entries_; }
  void clear() { open_.clear(); }

  /// Null if it has no entry.
  Burst* find(const DramLocation& location) {
    const auto found = std::find_if(open_.rbegin(), open_.rend(),
                                    [&](const Entry& each) { return each.access == location.access; });
    return found != open_.rend() ? found->burst : nullptr;
  }

  Burst& oldest() { return *open_.front().burst; }

  /// There must be room.
  Burst& open(const DramLocation& location) {
    // A store's burst may stay open while many others come and go.
    Burst* burst = next_in_ring();
    while (burst->mask != 0) burst = next_in_ring();
    burst->location = location;
    burst->receipt = {.unserved = 1};
    burst->data = std::make_shared<BurstData>(BurstData{std::vector<std::byte>(bytes_)});
    open_.push_back({location.access, burst});
    return *burst;
  }

  void close(Burst& burst) {
    open_.erase(std::ranges::find(open_, &burst, &Entry::burst));
    if (burst.mask != 0) burst.data->mask = burst.mask;
    burst.mask = 0;
  }

  isa::Address address_of(const Burst& burst) const { return burst.location.access * bytes_; }

  /// Returns whether the burst is now whole.
  bool put(Burst& burst, isa::Address address, isa::Bits value, int bytes) const {
    const isa::Address offset = address - address_of(burst);
    std::memcpy(&burst.data->bytes[offset], &value, bytes);
    burst.mask |= ones(bytes) << offset / BurstData::mask_bytes;
    return burst.mask == ones(bytes_);
  }

  isa::Bits get(const Burst& burst, isa::Address address, int bytes) const {
    isa::Bits value = 0;
    std::memcpy(&value, &burst.data->bytes[address - address_of(burst)], bytes);
    return value;
  }

 private:
  struct Entry {
    std::int64_t access = 0;
    Burst* burst = nullptr;
  };

  static std::uint64_t ones(int bytes) { return ~std::uint64_t{0} >> (64 - bytes / BurstData::mask_bytes); }
  Burst* next_in_ring() { return &ring_[opened_++ & (ring_.size() - 1)]; }

  int bytes_;
  int entries_;
  std::vector<Burst> ring_;
  std::size_t opened_ = 0;
  std::vector<Entry> open_;  ///< The oldest first.
};

}  // namespace sf95c::sim::reference
