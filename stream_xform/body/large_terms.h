#pragma once

// Only large terms can overflow a real sum in one order and not in another. So a loop that can be run again
// may leave them out on the clusters, and note that it has, for the host to mend:
//
//     s = s + t        skipped = skipped | abs(t) >= large;  s = s + select(abs(t) >= large, 0, t)

#include <optional>
#include <set>

#include "core/ir/program.h"

namespace sf95c::xform {

/// All the smaller terms of a sum together are less than half the last bit of the largest real.
constexpr double least_large_term(ir::Type type) {
  return type == ir::Type::f32 ? 0x1p70 : 0x1p930;
}

/// The associative operation by which the value is made from `home`. A subtraction counts as a sum.
std::optional<ir::Op> accumulation(const ir::Expr& value, const ir::Expr& home);

/// Whether the statement adds reals to its target.
bool is_real_sum(const ir::Stmt& stmt);

/// Every assignment to one of `sums` must be a real sum, here and in the next. `skipped` is an i32 scalar.
void skip_large_terms(ir::Block& block, const std::set<ir::VariableId>& sums, const ir::Expr& skipped);

void skip_small_terms(ir::Block& block, const std::set<ir::VariableId>& sums);

/// The statements run if terms were skipped, and on the host.
ir::Stmt if_skipped(const ir::Expr& skipped, ir::Block statements, ir::Location location);

}  // namespace sf95c::xform
