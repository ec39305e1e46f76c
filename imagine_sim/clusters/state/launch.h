#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include "core/isa/operation.h"
#include "core/isa/transfer.h"

namespace sf95c::sim {

/// What a kernel takes from the controller's registers when it issues.
struct Launch {
  int kernel = 0;
  std::span<const isa::Descriptor> streams;
  std::span<const isa::Bits> arguments;  ///< All microcontroller registers.
};

/// The kernel's streams that one cycle uses, a bit for each. A use moves one round, a word for each cluster,
/// from an input stream's buffer or into an output stream's. Rounds wholly past a stream's end count too.
/// What a use of a conditional or indexed stream moves is in its `StreamLog`.
using StreamMask = std::uint64_t;

/// An indexed stream is used twice by each lookup: by this bit when it issues, and by its own when it lands.
constexpr int address_bit(int stream) {
  return std::numeric_limits<StreamMask>::digits - 1 - stream;
}

}  // namespace sf95c::sim
