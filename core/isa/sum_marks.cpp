#include "core/isa/sum_marks.h"

#include <algorithm>

namespace sf95c::isa {
namespace {

/// A mark has its sum above so many bits, and below them its stride, which is never 0.
constexpr int stride_bits = 32;

void erase_marks_in(std::vector<KernelStep>& steps) {
  for (KernelStep& step : steps) {
    if (auto* loop = std::get_if<KernelLoop>(&step)) {
      erase_marks_in(loop->body);
    } else if (auto& op = std::get<KernelOp>(step); op.action == Action::compute) {
      op.immediate = 0;
    }
  }
}

}  // namespace

void mark_last(std::vector<KernelStep>& steps, SumMark mark) {
  std::get<KernelOp>(steps.back()).immediate =
      static_cast<Bits>(mark.sum) << stride_bits | static_cast<Bits>(mark.stride);
}

std::optional<SumMark> mark_of(const MicroOp& op) {
  const bool adds_reals =
      op.action == Action::compute && is_real(op.type) && (op.op == Op::add || op.op == Op::multiply_add);
  const auto stride = static_cast<std::int32_t>(op.immediate);
  if (!adds_reals || stride <= 0) return std::nullopt;
  return SumMark{static_cast<int>(op.immediate >> stride_bits), stride};
}

bool has_marks(const Kernel& kernel) {
  return std::ranges::any_of(kernel.microcode.value().words, [](const MicroWord& word) {
    return std::ranges::any_of(word.ops, [](const MicroOp& op) { return mark_of(op).has_value(); });
  });
}

void erase_marks(Kernel& kernel) {
  if (kernel.graph) erase_marks_in(kernel.graph->body);
  for (MicroWord& word : kernel.microcode.value().words) {
    for (MicroOp& op : word.ops) {
      if (op.action == Action::compute) op.immediate = 0;
    }
  }
}

/// Knuth's TwoSum.
double loss_of(const MicroOp& op, const std::array<Bits, 3>& operands) {
  const auto apply = [&](Op what, Bits a, Bits b) { return evaluate(what, op.type, a, b); };
  const bool is_fused = op.op == Op::multiply_add;
  const Bits a = is_fused ? apply(Op::multiply, operands[0], operands[1]) : operands[0];
  const Bits b = operands[is_fused ? 2 : 1];
  const Bits sum = apply(Op::add, a, b);
  const Bits kept_of_b = apply(Op::subtract, sum, a);
  const Bits kept_of_a = apply(Op::subtract, sum, kept_of_b);
  return real_value(op.type, apply(Op::subtract, a, kept_of_a)) +
         real_value(op.type, apply(Op::subtract, b, kept_of_b));
}

}  // namespace sf95c::isa
