#pragma once

#include <array>
#include <vector>

#include "core/isa/microcode.h"

namespace sf95c::isa {

/// Numbers the registers of all the LRFs of a cluster from 0.
class RegisterMap {
 public:
  explicit RegisterMap(const Machine& machine);

  int size() const { return size_; }
  int of(const LrfRegister& place) const {
    const Unit unit = place.lrf.unit;
    return first_[static_cast<int>(unit.kind)][unit.index][place.lrf.input] + place.number;
  }
  int of_operand(const MicroOp& op, int index) const {
    return of({{op.unit, input_of(op.action, op.op, index)}, op.registers[index]});
  }

 private:
  using Files = std::array<int, inputs_per_unit>;
  std::array<std::vector<Files>, static_cast<int>(UnitKind::stream)> first_;
  int size_ = 0;
};

}  // namespace sf95c::isa
