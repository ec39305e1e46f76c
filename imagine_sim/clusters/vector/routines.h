#pragma once

// Operations on many words at once, with the best vector instructions that the processor has.

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/isa/operation.h"

namespace sf95c::sim {

/// A routine may read and write up to this many bytes past the end of its range.
constexpr std::size_t vector_bytes = 64;

/// Where a routine's words lie, in bytes from the start of the workspace. Byte i of the result comes from
/// byte `i & wraps[n]` of input n, so that an invariant needs only one row, repeated to fill a vector.
struct Operands {
  std::size_t result = 0;
  std::array<std::size_t, 3> inputs = {};
  std::array<std::size_t, 3> wraps = {};
  std::size_t row_bytes = 0;

  isa::Op op = isa::Op::copy;

  /// For an exchange: which four bytes of a row each four bytes take, repeated to fill a vector.
  const std::int32_t* sources = nullptr;
};

/// Computes the bytes [begin, end) of the result, which are whole rows.
using Routine = void (*)(std::byte* workspace, const Operands& operands, std::size_t begin, std::size_t end);

/// Gives the same bits as the word engine.
Routine compute_routine(isa::Op op, isa::Type type, int word_bytes);

/// Each row is `op` on the row before it, as operand `carried`, and the other input. Null if there is none.
Routine scan_routine(isa::Op op, isa::Type type, int carried, int word_bytes);

Routine exchange_routine();

}  // namespace sf95c::sim
