#include "imagine_sim/host/decoder.h"

#include <algorithm>
#include <span>

namespace sf95c::sim {
namespace {

Opcode for_type(Opcode first, isa::Type type) {
  return static_cast<Opcode>(static_cast<int>(first) + static_cast<int>(type));
}

Work work_of(const isa::HostInstruction& instruction, const Machine::Host& host) {
  if (instruction.charge == isa::Charge::none) return {};
  if (instruction.charge == isa::Charge::access) return {.cycles = host.cycles_per_access, .accesses = 1};
  Work work = {.cycles = host.cycles_per_operation};
  if (const auto* compute = std::get_if<isa::Compute>(&instruction.what)) {
    work.flops = isa::flops(compute->op, compute->type);
    work.arithmetic = compute->op == isa::Op::multiply_add ? 2 : isa::is_arithmetic(compute->op) ? 1 : 0;
  }
  return work;
}

/// Decodes the instruction at `index`.
struct StepDecoder {
  int index;
  isa::Operand spare;
  std::vector<isa::Bits>& constants;

  isa::Operand or_spare(isa::Operand operand) const { return operand == isa::no_operand ? spare : operand; }

  Step operator()(const isa::Compute& compute) const {
    return {.opcode = compute_opcode(compute.op, compute.type),
            .op = compute.op,
            .type = compute.type,
            .result = or_spare(compute.result),
            .a = or_spare(compute.operands[0]),
            .b = or_spare(compute.operands[1]),
            .c = or_spare(compute.operands[2])};
  }
  Step operator()(const isa::Load& load) const {
    return {.opcode = for_type(Opcode::load_i8, load.type),
            .type = load.type,
            .result = or_spare(load.result),
            .a = load.address};
  }
  Step operator()(const isa::Store& store) const {
    return {.opcode = for_type(Opcode::store_i8, store.type),
            .type = store.type,
            .a = store.address,
            .b = store.value};
  }
  Step operator()(const isa::FrameAddress& address) const {
    const auto offset = static_cast<isa::Operand>(~constants.size());
    constants.push_back(address.offset);
    return {.opcode = Opcode::frame_address, .result = or_spare(address.result), .a = offset};
  }
  Step operator()(const isa::CheckBounds& check) const {
    return {.opcode = Opcode::check_bounds, .a = check.subscript, .b = check.lower, .c = check.upper};
  }
  Step operator()(const isa::Jump& jump) const {
    return {.opcode = Opcode::jump, .result = jump.target - index};
  }
  Step operator()(const isa::Branch& branch) const {
    return {.opcode = branch.when ? Opcode::branch_if_true : Opcode::branch_if_false,
            .result = branch.target - index,
            .a = branch.condition};
  }
  Step operator()(const isa::CallRoutine& call) const {
    if (call.routine != isa::Routine::count_flops) return {.opcode = Opcode::general};
    return {.opcode = Opcode::count_flops, .a = call.arguments.at(0)};
  }
  Step operator()(const isa::EnterLoop& enter) const {
    return {.opcode = Opcode::enter_loop, .a = enter.loop};
  }
  template <class Other>
  Step operator()(const Other& /*other*/) const {
    return {.opcode = Opcode::general};
  }
};

/// A counted loop ends with `left = subtract.i64 left, 1` and a branch back if any are.
void find_batched_loops(DecodedProcedure& procedure, isa::Operand spare) {
  const std::span<Step> steps = procedure.steps;
  for (std::size_t end = 1; end < steps.size(); ++end) {
    Step& branch = steps[end];
    const Step& count = steps[end - 1];
    if (branch.opcode != Opcode::branch_if_true || branch.result >= 0 ||
        count.opcode != compute_opcode(isa::Op::subtract, isa::Type::i64) || count.result != branch.a ||
        count.a != branch.a || count.b >= 0 || procedure.constants[~count.b] != 1)
      continue;
    if (auto loop = BatchedLoop::of(steps.subspan(end + branch.result, -branch.result), branch.a, spare)) {
      procedure.loops.push_back(std::move(*loop));
      branch.b = static_cast<isa::Operand>(procedure.loops.size());
    }
  }
}

struct Fusion {
  Opcode fused;
  std::vector<Opcode> steps;
};

/// Longer ones first.
std::vector<Fusion> fusions() {
  using enum Opcode;
  constexpr Opcode scale = compute_opcode(isa::Op::multiply_add, isa::Type::i64);
  constexpr Opcode subtract = compute_opcode(isa::Op::subtract, isa::Type::i64);
  return {{element_load_i32, {check_bounds, scale, load_i32}},
          {element_load_f32, {check_bounds, scale, load_f32}},
          {element_load_64, {check_bounds, scale, load_i64}},
          {element_load_64, {check_bounds, scale, load_f64}},
          {element_store_32, {check_bounds, scale, store_i32}},
          {element_store_32, {check_bounds, scale, store_f32}},
          {element_store_64, {check_bounds, scale, store_i64}},
          {element_store_64, {check_bounds, scale, store_f64}},
          {shifted_subscript, {check_bounds, subtract, scale}},
          {next_iteration, {compute_opcode(isa::Op::add, isa::Type::i32), subtract, branch_if_true}},
          {subscript, {check_bounds, scale}}};
}

void fuse(std::span<Step> steps) {
  const std::vector<Fusion> known = fusions();
  for (; !steps.empty(); steps = steps.subspan(1)) {
    const auto starts_here = [&](const Fusion& each) {
      return std::ranges::mismatch(each.steps, steps, {}, {}, &Step::opcode).in1 == each.steps.end();
    };
    if (const auto found = std::ranges::find_if(known, starts_here); found != known.end())
      steps.front().opcode = found->fused;
  }
}

}  // namespace

DecodedProcedure decode(const isa::Procedure& procedure, const Machine& machine, bool batches_loops) {
  const isa::Operand spare = std::max(procedure.register_count, procedure.parameter_count);
  DecodedProcedure decoded = {.source = &procedure, .register_count = spare + 1};
  for (const isa::Constant& constant : procedure.constants) {
    decoded.constants.push_back(isa::normalise(constant.type, constant.bits));
  }
  Work work;
  for (const isa::HostInstruction& instruction : procedure.code) {
    const int index = static_cast<int>(decoded.steps.size());
    decoded.steps.push_back(std::visit(StepDecoder{index, spare, decoded.constants}, instruction.what));
    decoded.steps.back().before = work;
    work = work + work_of(instruction, machine.host);
  }
  decoded.steps.push_back({.before = work});
  if (batches_loops) find_batched_loops(decoded, spare);
  fuse(decoded.steps);
  std::ranges::reverse(decoded.constants);
  return decoded;
}

}  // namespace sf95c::sim
