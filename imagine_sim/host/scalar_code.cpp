#include "imagine_sim/host/scalar_code.h"

#include <cstring>
#include <utility>

#include "core/isa/arithmetic.h"

namespace sf95c::sim {
namespace {

using isa::Bits;
using isa::Op;

/// The inner loop's view of memory. It refuses an access that may have to wait, or that is a fault.
class DirectMemory {
 public:
  DirectMemory(MainMemory& memory, bool is_watched)
      : bytes_(memory.at(0)),
        span_(is_watched ? 0 : std::max<std::int64_t>(memory.size() - isa::first_address - sizeof(Bits), 0)) {
  }

  template <class T>
  bool load(const Step& step, Registers registers) const {
    if (!allows(registers[step.a])) return false;
    T value;
    std::memcpy(&value, bytes_ + registers[step.a], sizeof(T));
    registers[step.result] = static_cast<Bits>(static_cast<std::int64_t>(value));
    return true;
  }

  template <class T>
  bool store(const Step& step, Registers registers) const {
    if (!allows(registers[step.a])) return false;
    const auto value = static_cast<T>(registers[step.b]);
    std::memcpy(bytes_ + registers[step.a], &value, sizeof(T));
    return true;
  }

 private:
  bool allows(Bits address) const { return address - isa::first_address < span_; }

  std::byte* bytes_;
  Bits span_;
};

template <class T>
[[gnu::always_inline]] inline bool compute(Op op, isa::Type type, const Step& step, Registers registers) {
  if (divides_by_zero(op, type, registers[step.b])) return false;
  registers[step.result] = isa::evaluate_as<T>(op, registers[step.a], registers[step.b], registers[step.c]);
  return true;
}

bool compute_rare(const Step& step, Registers registers) {
  if (divides_by_zero(step.op, step.type, registers[step.b])) return false;
  registers[step.result] =
      isa::evaluate(step.op, step.type, registers[step.a], registers[step.b], registers[step.c]);
  return true;
}

bool is_in_bounds(const Step& step, Registers registers) {
  const std::int64_t subscript = registers.integer(step.a);
  return registers.integer(step.b) <= subscript && subscript <= registers.integer(step.c);
}

/// Runs an i64 operation, and goes on to the next step.
template <Op op>
[[gnu::always_inline]] inline void pass(const Step*& step, Registers registers) {
  compute<std::int64_t>(op, isa::Type::i64, *step++, registers);
}

/// Runs the two steps of `Opcode::subscript` and goes on, unless the first fails.
[[gnu::always_inline]] inline bool pass_subscript(const Step*& step, Registers registers) {
  if (!is_in_bounds(*step, registers)) return false;
  pass<Op::multiply_add>(++step, registers);
  return true;
}

/// Once `branch` has been taken: runs all but the last of its loop's iterations in batches, if it can.
[[gnu::noinline]] Work run_batches(const Step* branch, ScalarRun& state, MainMemory& memory) {
  BatchedLoop& loop = state.loops[branch->b - 1];
  const Step* const head = branch + branch->result;
  Work work;
  while (true) {
    const std::int64_t iterations =
        std::min({state.registers.integer(branch->a) - 1, std::int64_t{state.jumps_left} - 2,
                  BatchedLoop::most_iterations});
    if (iterations < BatchedLoop::fewest_iterations) return work;
    const std::optional<std::int64_t> flops =
        loop.run(iterations, state.registers, state.frame, memory, *state.workspace);
    if (!flops) return work;
    work = work + (branch[1].before - head->before) * iterations + Work{.flops = *flops};
    if (state.profile != nullptr) state.profile->count(head, branch + 1, iterations);
    state.jumps_left -= static_cast<int>(iterations);
  }
}

// Only a macro can write case labels, and only a single switch makes a step cost one indirect jump.
#define COMPUTE_CASE(op, type, T)                             \
  case code(compute_opcode(op, isa::Type::type)):             \
    done = compute<T>(op, isa::Type::type, *step, registers); \
    break;
#define COMPUTE_CASES(op)                 \
  COMPUTE_CASE(Op::op, i32, std::int32_t) \
  COMPUTE_CASE(Op::op, i64, std::int64_t) \
  COMPUTE_CASE(Op::op, f32, float)        \
  COMPUTE_CASE(Op::op, f64, double)

constexpr int code(Opcode opcode) {
  return static_cast<int>(opcode);
}

template <bool is_profiled>
Work run(ScalarRun& state, MainMemory& main_memory, bool is_watched) {
  const DirectMemory memory(main_memory, is_watched);
  const Registers registers = state.registers;
  const Step* step = state.step;
  [[maybe_unused]] const Step* run_start = step;
  int jumps_left = state.jumps_left;
  Work work = Work{} - step->before;  // what has been done is always this plus `step->before`
  while (true) {
    bool done = true;
    switch (code(step->opcode)) {
      // clang-format off
      COMPUTE_CASES(copy) COMPUTE_CASES(select) COMPUTE_CASES(add) COMPUTE_CASES(subtract)
      COMPUTE_CASES(multiply) COMPUTE_CASES(multiply_add) COMPUTE_CASES(divide) COMPUTE_CASES(remainder)
      COMPUTE_CASES(negate) COMPUTE_CASES(abs) COMPUTE_CASES(copy_sign) COMPUTE_CASES(min) COMPUTE_CASES(max)
      COMPUTE_CASES(sqrt) COMPUTE_CASES(equal) COMPUTE_CASES(not_equal) COMPUTE_CASES(less)
      COMPUTE_CASES(less_equal) COMPUTE_CASES(greater) COMPUTE_CASES(greater_equal) COMPUTE_CASES(logical_and)
      COMPUTE_CASES(logical_or) COMPUTE_CASES(bit_and) COMPUTE_CASES(bit_or) COMPUTE_CASES(bit_xor)
      COMPUTE_CASES(bit_not) COMPUTE_CASES(shift_left) COMPUTE_CASES(shift_right)
      COMPUTE_CASES(shift_right_signed) COMPUTE_CASES(to_i8) COMPUTE_CASES(to_i16) COMPUTE_CASES(to_i32)
      COMPUTE_CASES(to_i64) COMPUTE_CASES(to_f32) COMPUTE_CASES(to_f64) COMPUTE_CASES(reinterpret)
      case code(Opcode::load_i8): done = memory.load<std::int8_t>(*step, registers); break;
      // clang-format on
      case code(Opcode::load_i16): done = memory.load<std::int16_t>(*step, registers); break;
      case code(Opcode::load_i32): done = memory.load<std::int32_t>(*step, registers); break;
      case code(Opcode::load_f32): done = memory.load<std::uint32_t>(*step, registers); break;
      case code(Opcode::load_i64):
      case code(Opcode::load_f64): done = memory.load<Bits>(*step, registers); break;
      case code(Opcode::store_i8): done = memory.store<std::uint8_t>(*step, registers); break;
      case code(Opcode::store_i16): done = memory.store<std::uint16_t>(*step, registers); break;
      case code(Opcode::store_i32):
      case code(Opcode::store_f32): done = memory.store<std::uint32_t>(*step, registers); break;
      case code(Opcode::store_i64):
      case code(Opcode::store_f64): done = memory.store<Bits>(*step, registers); break;
      case code(Opcode::frame_address): registers[step->result] = state.frame + registers[step->a]; break;
      case code(Opcode::check_bounds): done = is_in_bounds(*step, registers); break;
      case code(Opcode::count_flops): work.flops += registers.integer(step->a); break;
      case code(Opcode::enter_loop):
        done = state.ledger != nullptr;
        if (done)
          state.ledger->enter(step->a == isa::callers_loop ? state.callers_loop : step->a,
                              state.ledger_clock + work.cycles + step->before.cycles);
        break;
      case code(Opcode::rare_compute): done = compute_rare(*step, registers); break;
      case code(Opcode::subscript):
        if (pass_subscript(step, registers)) continue;
        done = false;
        break;
      case code(Opcode::shifted_subscript):
        done = is_in_bounds(*step, registers);
        if (!done) break;
        pass<Op::subtract>(++step, registers);
        pass<Op::multiply_add>(step, registers);
        continue;
      case code(Opcode::element_load_i32):
        done = pass_subscript(step, registers) && memory.load<std::int32_t>(*step, registers);
        break;
      case code(Opcode::element_load_f32):
        done = pass_subscript(step, registers) && memory.load<std::uint32_t>(*step, registers);
        break;
      case code(Opcode::element_load_64):
        done = pass_subscript(step, registers) && memory.load<Bits>(*step, registers);
        break;
      case code(Opcode::element_store_32):
        done = pass_subscript(step, registers) && memory.store<std::uint32_t>(*step, registers);
        break;
      case code(Opcode::element_store_64):
        done = pass_subscript(step, registers) && memory.store<Bits>(*step, registers);
        break;
      case code(Opcode::next_iteration):
        compute<std::int32_t>(Op::add, isa::Type::i32, *step++, registers);
        pass<Op::subtract>(step, registers);
        [[fallthrough]];
      case code(Opcode::branch_if_true):
      case code(Opcode::branch_if_false):
        if ((registers[step->a] != 0) != (step->opcode == Opcode::branch_if_true)) break;
        [[fallthrough]];
      case code(Opcode::jump):
        work = work + step[1].before - step[step->result].before;
        if constexpr (is_profiled)
          state.profile->count(std::exchange(run_start, step + step->result), step + 1);
        if (step->b != 0 && registers.integer(step->a) > BatchedLoop::fewest_iterations && !is_watched &&
            !state.loops[step->b - 1].is_resting()) {
          state.jumps_left = jumps_left;
          work = work + run_batches(step, state, main_memory);
          jumps_left = state.jumps_left;
        }
        step += step->result;
        if (--jumps_left > 0) continue;
        done = false;
        break;
      default: done = false;
    }
    if (!done) break;
    ++step;
  }
  if constexpr (is_profiled) state.profile->count(run_start, step);
  state.step = step;
  state.jumps_left = jumps_left;
  return work + step->before;
}

#undef COMPUTE_CASES
#undef COMPUTE_CASE

}  // namespace

Work run_scalar_code(ScalarRun& state, MainMemory& memory, bool is_watched) {
  return state.profile != nullptr ? run<true>(state, memory, is_watched)
                                  : run<false>(state, memory, is_watched);
}

}  // namespace sf95c::sim
