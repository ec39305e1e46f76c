#pragma once

#include <map>
#include <set>
#include <vector>

#include "backend/plan/plan.h"
#include "core/ir/value_numbers.h"

namespace sf95c::plan {

/// The host's arithmetic for the operands of a strip loop's instructions. Constant sizes are folded into it,
/// what no strip changes is computed once before the strips, and a strip computes no value twice.
class StripOperands {
 public:
  StripOperands(const StripLoop& loop, const ir::Program& program);

  ir::Expr folded(const ir::Expr& expr);

  /// Folded. They read no element, and nothing that the strips set.
  const std::vector<ir::Expr>& invariants() const { return invariants_; }

  /// For the time model: counts of operations.
  struct Operations {
    int always = 0;
    int if_needed = 0;  ///< Of a transfer.
    int if_relayed = 0;
  };
  const Operations& of_step(int step) const { return steps_[step]; }
  int of_turn(const Repeat& repeat) const { return turns_.at(&repeat); }
  int before_strips() const { return before_strips_; }

 private:
  using Computed = std::set<int>;

  bool varies(const ir::Expr& expr);
  int count(const ir::Expr& expr, Computed& computed);
  int count_folded(const ir::Expr& expr, Computed& computed, bool is_hoisted);
  int count(const Stream& stream, Computed& computed);
  int count(const KernelCall& call, Computed& computed);
  Operations count(const Transfer& transfer, Computed& computed);

  const StripLoop& loop_;
  const ir::Program& program_;
  ir::ValueNumbers numbers_;
  std::map<int, ir::Expr> folded_;  ///< By value number, as are the next two.
  std::map<int, bool> varies_;
  Computed hoisted_;
  std::vector<ir::Expr> invariants_;
  std::vector<Operations> steps_;
  std::map<const Repeat*, int> turns_;
  int before_strips_ = 0;
};

}  // namespace sf95c::plan
