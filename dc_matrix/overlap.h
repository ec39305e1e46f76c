// Tests, for when a loop starts, that remove a dependence between two names for the same memory.
#pragma once

#include <span>

#include "core/ir/walk.h"

namespace sf95c::dc {

/// Of references to two variables that may be other names for each other, as pointers are: a test that they
/// are not. Absent if there is none, or no need of one.
ir::Expr test_of_aliasing(const ir::Expr& a, const ir::Expr& b, const ir::Program& program);

/// The same, for references in a perfect nest that makes those changes. It also passes if the two variables
/// overlap, but the elements that the nest reaches do not.
ir::Expr test_of_aliasing(const ir::Expr& a, const ir::Expr& b, std::span<const ir::Stmt* const> loops,
                          const ir::Changes& changes, const ir::Program& program);

/// That two planes share no element. Each is what a reference reaches as the subscripts `walked` vary. Absent
/// if there is no such test.
ir::Expr test_of_planes(const ir::Expr& a, const ir::Expr& b, std::span<const int> walked,
                        const ir::Program& program);

}  // namespace sf95c::dc
