// Tests that the host makes before it streams a loop.
#pragma once

#include "core/ir/program.h"

namespace sf95c::ir {

Expr both(const Expr& a, const Expr& b);

/// Each is evaluated once, and only if those before it hold.
Expr all_of(const std::vector<Expr>& conditions);

Expr is_not_zero(const Expr& value);
Expr is_within(const Expr& subscript, const Dimension& dimension);

/// Whether a stream may take in the elements with this subscript, even if the source skips them. They must
/// lie within their bounds, or at least in memory if the array is of assumed size.
Expr can_be_reached(const Expr& subscript, const Variable& array, std::size_t dimension,
                    const Program& program);

/// Whether a stream can reach it: a view has address 0 while it is unallocated or absent, and may be
/// misaligned. Its descriptor may lie in an argument that is absent, so test this before its bounds.
Expr exists(const Variable& variable, const Program& program);

/// Whether the host can evaluate the expression without a fault. The test itself never faults.
Expr is_safe(const Expr& expr, const Program& program);

/// The expression with `value`, which may read the scalar, in its place.
Expr with_value(const Expr& expr, const Expr& scalar, const Expr& value);

}  // namespace sf95c::ir
