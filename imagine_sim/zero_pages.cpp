#include "imagine_sim/zero_pages.h"

#include <sys/mman.h>

#include <new>

namespace sf95c::sim {

void Unmap::operator()(std::byte* start) const {
  munmap(start, bytes);
}

ZeroPages zero_pages(std::size_t bytes) {
  void* start =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  return {static_cast<std::byte*>(start), {bytes}};
}

}  // namespace sf95c::sim
