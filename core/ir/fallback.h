#pragma once

#include <set>

#include "core/ir/walk.h"

namespace sf95c::ir {

/// The statements that an `If::is_fallback` keeps on the host.
inline std::set<const Stmt*> fallbacks_in(Statements statements) {
  std::set<const Stmt*> found;
  for_each_stmt(statements, [&](const Stmt& stmt) {
    if (const auto* test = stmt.as<If>(); test != nullptr && test->is_fallback)
      for_each_stmt(test->else_body, [&](const Stmt& inside) { found.insert(&inside); });
  });
  return found;
}

}  // namespace sf95c::ir
