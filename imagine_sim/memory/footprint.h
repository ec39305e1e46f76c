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
    add_each(1, [address](std::int64_t /*element*/) { return address; });
  }

  template <class AddressOf>
  void add_each(std::int64_t elements, AddressOf address_of) {
    std::uint64_t* const all = words();
    std::int64_t fresh = 0;
    for (std::int64_t element = 0; element < elements; ++element) {
      const std::uint64_t bit = static_cast<std::uint64_t>(address_of(element)) / bytes_per_bit;
      const std::uint64_t mask = std::uint64_t{1} << bit % 64;
      if ((all[bit / 64] & mask) != 0) continue;  // as it mostly is, once a program has run for a while
      all[bit / 64] |= mask;
      ++fresh;
    }
    count_ += fresh;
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
