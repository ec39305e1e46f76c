#include "imagine_sim/checks/memory_footprint.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace sf95c::sim::checks {
namespace {

/// Sums of a few addresses below this cannot overflow.
constexpr double largest_address = 0x1p56;

/// The divisor is positive.
std::int64_t divide_down(std::int64_t value, std::int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

std::int64_t divide_up(std::int64_t value, std::int64_t divisor) {
  return -divide_down(-value, divisor);
}

double magnitude(std::int64_t value) {
  return std::abs(static_cast<double>(value));
}

}  // namespace

MemoryFootprint::MemoryFootprint(const isa::AddressRegister& access, std::int64_t stream_words,
                                 const Machine& machine)
    : access_(access), stream_words_(stream_words) {
  if (stream_words <= 0 || access.record_words <= 0 || access.record_words > machine.memory_bytes()) return;
  const int clusters = machine.clusters.count;
  const std::int64_t padding = access.dealing == isa::Dealing::padded_to_rounds   ? clusters
                               : access.dealing == isa::Dealing::padded_to_blocks ? machine.block_words()
                                                                                  : 1;
  lanes_ = access.dealing == isa::Dealing::by_record ? clusters : 1;
  pitch_ = divide_up(access.record_words, padding) * padding * lanes_;
  records_moved_ = (stream_words - 1) / pitch_ * lanes_ + (stream_words - 1) % lanes_ + 1;
  record_bytes_ = access.record_words * access.element_bytes;

  constexpr std::int64_t index_range = std::int64_t{std::numeric_limits<std::int32_t>::max()} + 1;
  const std::int64_t records = access.indexed ? std::min(access.index_limit, index_range) : records_moved_;
  if (records <= 0 ||
      magnitude(access.base) + magnitude(access.stride) * magnitude(records) > largest_address)
    return;
  records_ = access.stride == 0 ? 1 : records;

  // Only the records of the last group can be cut short.
  hull_ = bytes_of(0);
  for (std::int64_t record = std::max<std::int64_t>(records_ - lanes_ - 1, 0); record < records_; ++record) {
    hull_ = {std::min(hull_.begin, bytes_of(record).begin), std::max(hull_.end, bytes_of(record).end)};
  }
}

void MemoryFootprint::set_indices(std::vector<std::int32_t> indices) {
  if (access_.stride == 0) std::ranges::fill(indices, 0);
  std::erase_if(indices, [&](std::int32_t index) { return index < 0 || index >= records_; });
  std::ranges::sort(indices);
  hull_ = {};
  if (!indices.empty()) {
    const Range first = bytes_of(indices.front());
    const Range last = bytes_of(indices.back());
    hull_ = {std::min(first.begin, last.begin), std::max(first.end, last.end)};
  }
  indices_ = std::move(indices);
  has_indices_ = true;
}

bool MemoryFootprint::moves(std::int64_t record) const {
  return !has_indices_ || std::ranges::binary_search(indices_, record);
}

Range MemoryFootprint::bytes_of(std::int64_t record) const {
  const isa::Address start = access_.base + access_.stride * record;
  if (access_.indexed) return {start, start + record_bytes_};
  const std::int64_t first_word = record / lanes_ * pitch_ + record % lanes_;
  const std::int64_t words = std::min(access_.record_words, divide_up(stream_words_ - first_word, lanes_));
  return {start, start + words * access_.element_bytes};
}

Range MemoryFootprint::records_near(Range bytes) const {
  const Range all = {0, records_};
  if (access_.stride == 0) return all;

  // stride * record must lie from `low` to `high`.
  const std::int64_t low = bytes.begin - record_bytes_ + 1 - access_.base;
  const std::int64_t high = bytes.end - 1 - access_.base;
  const std::int64_t step = std::abs(access_.stride);
  return all & (access_.stride > 0 ? Range{divide_up(low, step), divide_down(high, step) + 1}
                                   : Range{divide_up(-high, step), divide_down(-low, step) + 1});
}

std::optional<isa::Address> MemoryFootprint::shared_address(const MemoryFootprint& other) const {
  if ((hull_ & other.hull_).empty()) return std::nullopt;
  if (other.records_ < records_) return other.shared_address(*this);

  // Both repeat with this period, so they never meet if they take different bytes of it.
  if (const std::int64_t period = std::gcd(access_.stride, other.access_.stride); period > 0) {
    const std::int64_t distance = other.access_.base - access_.base;
    const std::int64_t offset = distance - divide_down(distance, period) * period;
    if (offset >= record_bytes_ && period - offset >= other.record_bytes_) return std::nullopt;
  }

  const Range mine = records_near(hull_ & other.hull_);
  for (std::int64_t record = mine.begin; record < mine.end; ++record) {
    if (!moves(record)) continue;
    const Range bytes = bytes_of(record);
    const Range theirs = other.records_near(bytes);
    for (std::int64_t near = theirs.begin; near < theirs.end; ++near) {
      const Range shared = bytes & other.bytes_of(near);
      if (!shared.empty() && other.moves(near)) return shared.begin;
    }
  }
  return std::nullopt;
}

}  // namespace sf95c::sim::checks
