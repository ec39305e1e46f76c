#pragma once

#include <map>

#include "core/ir/walk.h"

namespace sf95c::ir {

/// What some statements leave in integer scalars, in terms of what held before them. After
/// `k = i + 1; if (k > n) k = 1`, k is select(i + 1 > n, 1, i + 1).
class Definitions {
 public:
  explicit Definitions(const Program& program) : program_(&program) {}

  void pass(const Stmt& stmt);

  /// At the top of a loop's body, and after the loop.
  void forget(const Changes& changes);

  /// A scalar without a definition stays as it is, and means what it holds now.
  Expr resolved(const Expr& expr) const;

 private:
  const Program* program_;
  std::map<VariableId, Expr> known_;
};

}  // namespace sf95c::ir
