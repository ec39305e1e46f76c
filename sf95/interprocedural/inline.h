#pragma once

#include <map>
#include <optional>

#include "sf95/interprocedural/call_graph.h"
#include "sf95/interprocedural/facts.h"
#include "sf95/interprocedural/overlap_guard.h"

namespace sf95c::sf95 {

/// Puts the statements of procedures in place of their calls. Each reference to a dummy argument becomes one
/// to the actual, so that dependences stay exact:
///
///     call scale(a(:,j), n)        do i = 1, n
///                                    a(i,j) = 2 * a(i,j)
///
/// A call is left alone if that cannot be done, or would lose the knowledge that two dummies do not overlap.
/// There is none to lose if `overlap` says that they do.
class Inliner {
 public:
  /// Takes the procedures as they are now.
  Inliner(ir::Program& program, const std::vector<Summary>& summaries, ir::Diagnostics& remarks);

  std::optional<ir::Block> expand(const ir::Stmt& call, int caller, const Facts& facts, bool is_in_loop,
                                  const OverlapGuard::Test& overlap);

  std::set<ir::VariableId> takers_of_results;  ///< See results.h.

 private:
  std::string reason_against(int callee) const;

  ir::Program& program_;
  const std::vector<Summary>& summaries_;
  ir::Diagnostics& remarks_;
  std::vector<ir::Procedure> originals_;
  int budget_;

  /// The calls in one caller run one after another, so they share each local array of the callee.
  std::map<int, std::map<ir::VariableId, ir::VariableId>> shared_arrays_;
};

}  // namespace sf95c::sf95
