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

/// The statements in the ELSE of either kind of rare case.
inline std::set<const Stmt*> rare_statements_in(Statements statements) {
  std::set<const Stmt*> found;
  for_each_stmt(statements, [&](const Stmt& stmt) {
    if (const auto* test = stmt.as<If>(); test != nullptr && (test->is_fallback || test->is_nearly_sure))
      for_each_stmt(test->else_body, [&](const Stmt& inside) { found.insert(&inside); });
  });
  return found;
}

/// Whether it is the source of a time loop whose steps run ahead in another copy, at most sizes.
inline bool has_stretches_elsewhere(const Stmt& loop, const Block& procedure) {
  return find_stmt(procedure, [&](const Stmt& each) {
           return runs_ahead(each) && each.location == loop.location && !holds({&each, 1}, loop);
         }) != nullptr;
}

/// Whether it is a test of the user's faults, with or without IFs and loops that the compiler has put around
/// it.
inline bool only_checks(const Stmt& stmt) {
  const auto does_more = [](const Stmt& each) {
    return !is_check(each) && !(each.is_added && !blocks_of(each).empty());
  };
  return find_stmt({&stmt, 1}, does_more) == nullptr;
}

}  // namespace sf95c::ir
