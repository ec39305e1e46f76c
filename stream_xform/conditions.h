#pragma once

// Tests that the host makes before it streams a loop.

#include "core/ir/walk.h"

namespace sf95c::xform {

ir::Expr both(const ir::Expr& a, const ir::Expr& b);
ir::Expr is_not_zero(const ir::Expr& value);
ir::Expr is_within(const ir::Expr& subscript, const ir::Dimension& dimension);

/// Whether a stream can reach it: a view has address 0 while it is unallocated or absent, and may be
/// misaligned. Its descriptor may lie in an argument that is absent, so test this before its bounds.
ir::Expr exists(const ir::Variable& variable, const ir::Program& program);

/// Whether the host can evaluate the expression without a fault. The test itself never faults.
ir::Expr is_safe(const ir::Expr& expr, const ir::Program& program);

/// Of references to two variables that may be other names for each other, as pointers are: a test that they
/// are not. Absent if there is none, or no need of one.
ir::Expr test_of_aliasing(const ir::Expr& a, const ir::Expr& b, const ir::Program& program);

/// The same, for references in a perfect nest that makes those changes. It also passes if the two variables
/// overlap, but the elements that the nest reaches do not.
ir::Expr test_of_aliasing(const ir::Expr& a, const ir::Expr& b, std::span<const ir::Stmt* const> loops,
                          const ir::Changes& changes, const ir::Program& program);

}  // namespace sf95c::xform
