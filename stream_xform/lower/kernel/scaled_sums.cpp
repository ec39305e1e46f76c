#include "stream_xform/lower/kernel/scaled_sums.h"

#include <algorithm>
#include <limits>

namespace sf95c::xform {
namespace {

/// A sum has fewer terms than its inverse.
constexpr double sum_scale = 0x1p-32;

ir::Expr largest_real(ir::Type type) {
  return ir::real(
      type == ir::Type::f32 ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max(), type);
}

}  // namespace

using ir::Op;

Value ScaledSums::scale(Steps& steps, Value value) {
  return kernel_.compute(steps, Op::multiply, type_, {value, kernel_.bring_in(ir::real(sum_scale, type_))});
}

Value ScaledSums::scale_term(Steps& steps, Value term, bool regroups) {
  if (const auto known = scaled_parts_.find(term); known != scaled_parts_.end()) return known->second;
  const auto maker = std::ranges::find_if(steps, [&](const isa::KernelStep& step) {
    const auto* op = std::get_if<isa::KernelOp>(&step);
    return op != nullptr && op->result == term && op->action == isa::Action::compute &&
           (op->op == Op::add || op->op == Op::subtract || op->op == Op::select);
  });
  if (!regroups || maker == steps.end()) return scaled_parts_[term] = scale(steps, term);
  const isa::KernelOp step = std::get<isa::KernelOp>(*maker);
  std::vector<Value> parts(step.operands.begin(), step.operands.begin() + isa::operand_count(step.op));
  for (std::size_t part = step.op == Op::select ? 1 : 0; part < parts.size(); ++part)
    parts[part] = scale_term(steps, parts[part], true);
  return scaled_parts_[term] = kernel_.compute(steps, step.op, type_, parts);
}

Value ScaledSums::choose(Steps& steps, Value plain, Value scaled) {
  const Value size = kernel_.compute(steps, Op::abs, type_, {plain});
  const Value is_finite =
      kernel_.compute(steps, Op::less_equal, type_, {size, kernel_.bring_in(largest_real(type_))});
  const Value restored =
      kernel_.compute(steps, Op::multiply, type_, {scaled, kernel_.bring_in(ir::real(1 / sum_scale, type_))});
  return kernel_.compute(steps, Op::select, type_, {is_finite, plain, restored});
}

ir::Assign forget_scaled_total(const Reduction& sum) {
  return {sum.scaled_home, ir::real(std::numeric_limits<double>::quiet_NaN(), sum.home.type())};
}

ir::Assign start_scaled_total(const Reduction& sum) {
  const ir::Type type = sum.home.type();
  const ir::Expr is_known = ir::apply(Op::equal, {sum.scaled_home, sum.scaled_home});
  return {sum.scaled_home, ir::select(is_known, sum.scaled_home, sum.home * ir::real(sum_scale, type))};
}

}  // namespace sf95c::xform
