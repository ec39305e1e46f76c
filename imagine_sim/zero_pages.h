#pragma once

#include <cstddef>
#include <memory>

namespace sf95c::sim {

struct Unmap {
  std::size_t bytes = 0;
  void operator()(std::byte* start) const;
};
using ZeroPages = std::unique_ptr<std::byte, Unmap>;

/// Only the pages that are touched take real memory, so they may be far more than the computer has. Throws
/// `std::bad_alloc`.
ZeroPages zero_pages(std::size_t bytes);

}  // namespace sf95c::sim
