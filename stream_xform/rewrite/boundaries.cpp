#include "stream_xform/rewrite/boundaries.h"

#include <algorithm>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Op;

std::optional<Boundary> boundary_of_test(const Expr& test, const ir::Do& loop) {
  if (test.is_constant()) return std::nullopt;
  const Expr difference = test.operands()[0] - test.operands()[1];
  const std::int64_t sign = ir::affine_form(difference).coefficient_of(loop.counter);
  // As MODULO asks for the sign of its period, which is positive in a loop that runs so often.
  if (ir::constant_difference(difference, loop.last - loop.first) > 0)
    return Boundary{ir::apply(test.op(), {ir::integer(1), ir::integer(0)})};
  if (sign != 1 && sign != -1) return std::nullopt;
  const Expr turn =
      loop.counter - difference * ir::integer(sign);  // the counter at which the two sides are equal
  const auto outcome = [&](std::int64_t side) {
    return ir::apply(test.op(), {ir::integer(side * sign), ir::integer(0)});
  };

  std::optional<Boundary> found;
  if (const auto ahead = ir::constant_difference(turn, loop.first);
      ahead && *ahead <= plan::thresholds::widest_boundary) {
    found = {outcome(1), std::max<std::int64_t>(*ahead + (outcome(0) == outcome(1) ? 0 : 1), 0), 0};
  }
  if (const auto behind = ir::constant_difference(loop.last, turn);
      behind && *behind <= plan::thresholds::widest_boundary && !found) {
    found = {outcome(-1), 0, std::max<std::int64_t>(*behind + (outcome(0) == outcome(-1) ? 0 : 1), 0)};
  }
  return found;
}

/// Where the two are equal, either will do.
std::optional<Boundary> boundary_of_clamp(const Expr& clamp, const ir::Do& loop) {
  std::optional<Boundary> best;
  for (const Op op : {Op::less, Op::less_equal}) {
    const std::optional<Boundary> found = boundary_of_test(ir::apply(op, clamp.operands()), loop);
    if (found && (!best || found->front + found->back < best->front + best->back)) best = found;
  }
  if (best) best->outcome = clamp.operands()[(best->outcome.bits() != 0) == clamp.is(Op::min) ? 0 : 1];
  return best;
}

/// As in mod(i, n) and mod(i-2+n, n), which wrap round at the ends of a periodic grid.
std::optional<Boundary> boundary_of_remainder(const Expr& remainder, const ir::Do& loop) {
  const Expr& period = remainder.operands()[1];
  for (const Expr& value : {remainder.operands()[0], remainder.operands()[0] - period}) {
    const std::optional<std::int64_t> lowest = ir::constant_difference(value + loop.first, loop.counter);
    const std::optional<std::int64_t> room =
        ir::constant_difference(period + loop.counter, value + loop.last);
    if (!lowest || !room || -*lowest > plan::thresholds::widest_boundary ||
        1 - *room > plan::thresholds::widest_boundary)
      continue;
    return Boundary{ir::convert(ir::tidy(value), remainder.type()), std::max<std::int64_t>(-*lowest, 0),
                    std::max<std::int64_t>(1 - *room, 0)};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Boundary> boundary_of(const Expr& node, const ir::Do& loop) {
  if (node.kind() != Expr::Kind::operation || isa::is_real(node.operation_type())) return std::nullopt;
  if (node.is(Op::min) || node.is(Op::max)) return boundary_of_clamp(node, loop);
  if (node.is(Op::remainder)) return boundary_of_remainder(node, loop);
  return isa::is_comparison(node.op()) ? boundary_of_test(node, loop) : std::nullopt;
}

bool sets_only_integers(const ir::Stmt& stmt) {
  return ir::find_stmt({&stmt, 1}, [](const ir::Stmt& each) {
           const Expr target = ir::target_of(each);
           return ir::is_loop(each) || (target && (target.is_element() || isa::is_real(target.type())));
         }) == nullptr;
}

}  // namespace sf95c::xform
