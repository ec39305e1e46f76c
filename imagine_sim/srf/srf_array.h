#pragma once

#include <cstddef>
#include <cstring>
#include <vector>

#include "core/isa/operation.h"
#include "core/machine/machine.h"

namespace sf95c::sim {

/// The words of the SRF, zero at first, packed at the machine's word size.
class SrfArray {
 public:
  explicit SrfArray(const Machine& machine) : bytes_(machine.srf.size), word_bytes_(machine.word_bytes()) {}

  int word_bytes() const { return word_bytes_; }
  std::byte* at(std::int64_t word) { return bytes_.data() + word * word_bytes_; }
  const std::byte* at(std::int64_t word) const { return bytes_.data() + word * word_bytes_; }

  isa::Bits get(std::int64_t word) const {
    isa::Bits bits = 0;
    word_bytes_ == 4 ? std::memcpy(&bits, at(word), 4) : std::memcpy(&bits, at(word), 8);
    return bits;
  }
  void set(std::int64_t word, isa::Bits bits) {
    word_bytes_ == 4 ? std::memcpy(at(word), &bits, 4) : std::memcpy(at(word), &bits, 8);
  }

 private:
  std::vector<std::byte> bytes_;
  int word_bytes_;
};

}  // namespace sf95c::sim
