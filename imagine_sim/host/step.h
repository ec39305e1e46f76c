#pragma once

// The host's bytecode in the compact form that the interpreter's inner loop reads.

#include "core/isa/bytecode.h"
#include "core/machine/machine.h"

namespace sf95c::sim {

/// Above these lies one opcode for each common operation and type: see `compute_opcode`.
enum class Opcode : std::uint16_t {
  load_i8,  ///< Loads and stores are in the order of `isa::Type`.
  load_i16,
  load_i32,
  load_i64,
  load_f32,
  load_f64,
  store_i8,
  store_i16,
  store_i32,
  store_i64,
  store_f32,
  store_f64,
  frame_address,
  check_bounds,
  jump,
  branch_if_true,
  branch_if_false,
  count_flops,
  enter_loop,
  rare_compute,  ///< Library functions and arithmetic on 8 or 16 bits.
  general,       ///< Calls, returns and all that concerns the stream processor.

  // Each of these stands for its own step and the next few, which saves their dispatch. Those steps keep
  // their own opcodes, so that a jump may land among them, and the run may stop at any.
  subscript,          ///< A check of bounds, and the multiply-add that extends an address.
  shifted_subscript,  ///< The same with a subtraction between them, for bounds that only the run knows.
  element_load_i32,   ///< `subscript` and a load.
  element_load_f32,
  element_load_64,
  element_store_32,
  element_store_64,
  next_iteration,  ///< An i32 add, an i64 subtraction and `branch_if_true`.

  first_compute,
};

constexpr isa::Op last_common_op = isa::Op::reinterpret;

constexpr Opcode compute_opcode(isa::Op op, isa::Type type) {
  if (op > last_common_op || type < isa::Type::i32) return Opcode::rare_compute;
  constexpr int common_types = 4;
  return static_cast<Opcode>(static_cast<int>(Opcode::first_compute) + static_cast<int>(op) * common_types +
                             static_cast<int>(type) - static_cast<int>(isa::Type::i32));
}

/// What the host has been charged for.
struct Work {
  Cycles cycles = 0;
  std::int64_t flops = 0;
  std::int64_t arithmetic = 0;
  std::int64_t accesses = 0;

  Work operator+(const Work& other) const {
    return {cycles + other.cycles, flops + other.flops, arithmetic + other.arithmetic,
            accesses + other.accesses};
  }
  Work operator*(std::int64_t times) const {
    return {cycles * times, flops * times, arithmetic * times, accesses * times};
  }
  Work operator-(const Work& other) const {
    return {cycles - other.cycles, flops - other.flops, arithmetic - other.arithmetic,
            accesses - other.accesses};
  }
};

struct Step {
  Opcode opcode = Opcode::general;
  isa::Op op = isa::Op::copy;
  isa::Type type = isa::Type::i32;
  isa::Operand result = 0;  ///< Of a jump or a branch: how many steps away its target is.
  isa::Operand a = 0;
  isa::Operand b = 0;  ///< Of a jump or a branch: the number of the `BatchedLoop` that it closes, from 1.
  isa::Operand c = 0;

  /// The work of all steps that stand before this one. That of a straight run is a difference of two of
  /// these, so the interpreter counts only when control jumps.
  Work before;
};

inline bool divides_by_zero(isa::Op op, isa::Type type, isa::Bits divisor) {
  if ((op != isa::Op::divide && op != isa::Op::remainder) || isa::is_real(type)) return false;
  return divisor << (64 - 8 * isa::size_of(type)) == 0;
}

}  // namespace sf95c::sim
