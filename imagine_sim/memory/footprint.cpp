#include "imagine_sim/memory/footprint.h"

#include <bit>

namespace sf95c::sim {

Footprint::Footprint(std::int64_t memory_bytes)
    : bits_(zero_pages((memory_bytes / bytes_per_bit / 64 + 1) * sizeof(std::uint64_t))) {}

void Footprint::add(isa::Address address, std::int64_t elements, int element_bytes) {
  constexpr std::uint64_t all = ~std::uint64_t{0};
  const std::uint64_t starts = element_bytes == bytes_per_bit ? all : all / 3;  // every bit, or every other
  const std::int64_t first = address / bytes_per_bit;
  const std::int64_t last = (address + (elements - 1) * element_bytes) / bytes_per_bit;
  for (std::int64_t word = first / 64; word <= last / 64; ++word) {
    std::uint64_t fresh = starts & ~words()[word];
    if (word == first / 64) fresh &= all << first % 64;
    if (word == last / 64) fresh &= all >> (63 - last % 64);
    if (fresh == 0) continue;
    words()[word] |= fresh;
    count_ += std::popcount(fresh);
  }
}

}  // namespace sf95c::sim
