#pragma once

#include "core/isa/verifier.h"

namespace sf95c::isa::verifier {

/// What can be seen without running anything: that every number names something that exists, that each word
/// fits the units and read ports, and that the loops nest. The other checks and the simulator rely on it.
std::vector<Objection> check_form(const Microcode& microcode, const Machine& machine);

inline bool drives_bus(const MicroOp& op) {
  return gives_value(op.action);
}

inline LrfRegister operand_register(const MicroOp& op, int index) {
  return {{op.unit, input_of(op.action, op.op, index)}, op.registers[index]};
}

/// Such as "input 1 of add0".
std::string describe(Lrf lrf);

/// Such as "register 3 at input 1 of add0".
std::string describe(const LrfRegister& place);

/// Such as "multiply on mul0".
std::string describe(const MicroOp& op);

}  // namespace sf95c::isa::verifier
