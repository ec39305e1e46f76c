#include "imagine_sim/host/io/item.h"

#include <algorithm>
#include <cstring>

#include "core/isa/arithmetic.h"

namespace sf95c::sim::io {

std::string_view name_of(Category category) {
  switch (category) {
    case Category::integer: return "INTEGER";
    case Category::real: return "REAL";
    case Category::logical: return "LOGICAL";
    case Category::complex: return "COMPLEX";
    default: return "CHARACTER";
  }
}

std::string in_capitals(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), [](unsigned char c) { return std::toupper(c); });
  return result;
}

std::uint64_t Item::bits() const {
  std::uint64_t value = 0;
  std::copy_n(storage.data(), std::min(storage.size(), sizeof value), reinterpret_cast<char*>(&value));
  return value;
}

std::int64_t Item::integer() const {
  const int unused = 64 - 8 * bytes();
  return static_cast<std::int64_t>(bits() << unused) >> unused;
}

double Item::real() const {
  return bytes() == 4 ? isa::from_bits<float>(bits()) : isa::from_bits<double>(bits());
}

void Item::set_bits(std::uint64_t bits) const {
  std::copy_n(reinterpret_cast<const char*>(&bits), std::min(storage.size(), sizeof bits), storage.data());
}

void Item::set_text(std::string_view text) const {
  std::ranges::fill(storage.subspan(text.copy(storage.data(), storage.size())), ' ');
}

}  // namespace sf95c::sim::io
