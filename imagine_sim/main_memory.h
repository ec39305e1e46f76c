#pragma once

#include <cstddef>

#include "core/isa/transfer.h"
#include "imagine_sim/zero_pages.h"

namespace sf95c::sim {

/// The bytes of the simulated DRAM, zero at first. Pages that are never touched take no real memory.
class MainMemory {
 public:
  explicit MainMemory(std::int64_t size) : bytes_(zero_pages(size)), size_(size) {}

  std::int64_t size() const { return size_; }
  bool contains(isa::Address address, std::int64_t bytes) const {
    return address >= isa::first_address && bytes >= 0 && bytes <= size_ && address <= size_ - bytes;
  }
  std::byte* at(isa::Address address) { return bytes_.get() + address; }
  const std::byte* at(isa::Address address) const { return bytes_.get() + address; }

 private:
  ZeroPages bytes_;
  std::int64_t size_;
};

}  // namespace sf95c::sim
