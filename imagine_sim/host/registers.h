#pragma once

#include "core/isa/bytecode.h"

namespace sf95c::sim {

/// The registers of one activation of a procedure. Its constants lie just below them, last first, so that any
/// operand is an index: `~n` is `-1 - n`.
class Registers {
 public:
  explicit Registers(isa::Bits* first) : first_(first) {}

  isa::Bits& operator[](isa::Operand operand) const { return first_[operand]; }
  std::int64_t integer(isa::Operand operand) const { return static_cast<std::int64_t>(first_[operand]); }

 private:
  isa::Bits* first_;
};

}  // namespace sf95c::sim
