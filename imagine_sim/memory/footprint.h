#pragma once

#include <cstdint>

#include "core/isa/transfer.h"
#include "imagine_sim/zero_pages.h"

namespace sf95c::sim {

/// Counts distinct elements of memory, with a bit for each address at which one can start.
class Footprint {
 public:
  explicit Footprint(std::int64_t memory_bytes);

  void add(isa::Address address) {
    const std::uint64_t bit = static_cast<std::uint64_t>(address) / bytes_per_bit;
    std::uint64_t& bits = words()[bit / 64];
    count_ += static_cast<std::int64_t>(~bits >> bit % 64 & 1);
    bits |= std::uint64_t{1} << bit % 64;
  }

  /// Adds adjacent elements.
  void add(isa::Address address, std::int64_t elements, int element_bytes);

  std::int64_t count() const { return count_; }

 private:
  static constexpr int bytes_per_bit = 4;

  std::uint64_t* words() { return reinterpret_cast<std::uint64_t*>(bits_.get()); }

  ZeroPages bits_;
  std::int64_t count_ = 0;
};

}  // namespace sf95c::sim
