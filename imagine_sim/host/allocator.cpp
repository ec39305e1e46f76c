#include "imagine_sim/host/allocator.h"

#include <algorithm>

namespace sf95c::sim {

Allocator::Allocator(isa::Address begin, isa::Address end, int burst_bytes)
    : alignment_(std::max(burst_bytes, 16)), heap_end_(aligned(begin)), frames_begin_(end & -alignment_) {}

std::optional<isa::Address> Allocator::allocate(std::int64_t bytes) {
  if (bytes > frames_begin_) return std::nullopt;
  const std::int64_t size = aligned(std::max<std::int64_t>(bytes, 1));  // an empty array has an address too
  isa::Address address = heap_end_;
  if (const auto hole = holes_by_size_.lower_bound({size, 0}); hole != holes_by_size_.end()) {
    const std::int64_t hole_size = hole->first;
    address = hole->second;
    remove_hole(address, hole_size);
    if (hole_size > size) add_hole(address + size, hole_size - size);
  } else if (size <= frames_begin_ - heap_end_) {
    heap_end_ += size;
  } else {
    return std::nullopt;
  }
  allocations_[address] = size;
  return address;
}

std::optional<std::int64_t> Allocator::release(isa::Address address) {
  const auto allocation = allocations_.extract(address);
  if (!allocation) return std::nullopt;
  isa::Address begin = address;
  isa::Address end = address + allocation.mapped();
  if (const auto above = holes_.find(end); above != holes_.end()) {
    end += above->second;
    remove_hole(above->first, above->second);
  }
  if (const auto next = holes_.lower_bound(begin); next != holes_.begin()) {
    const auto [below, size] = *std::prev(next);
    if (below + size == begin) {
      begin = below;
      remove_hole(below, size);
    }
  }
  if (end == heap_end_) {
    heap_end_ = begin;
  } else {
    add_hole(begin, end - begin);
  }
  return allocation.mapped();
}

std::optional<isa::Address> Allocator::push_frame(std::int64_t bytes) {
  if (bytes > 0 && bytes > frames_begin_ - heap_end_) return std::nullopt;
  frames_begin_ -= aligned(bytes);
  return frames_begin_;
}

void Allocator::add_hole(isa::Address address, std::int64_t bytes) {
  holes_[address] = bytes;
  holes_by_size_.emplace(bytes, address);
}

void Allocator::remove_hole(isa::Address address, std::int64_t bytes) {
  holes_.erase(address);
  holes_by_size_.erase({bytes, address});
}

}  // namespace sf95c::sim
