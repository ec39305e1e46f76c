#pragma once

// What one version of a region takes for granted about the sizes that only the run knows.

#include <optional>
#include <vector>

#include "backend/time_model/model.h"
#include "core/ir/walk.h"
#include "dc_matrix/region.h"

namespace sf95c::xform {

/// Every assumption becomes a part of the guard, which the host tests before it enters the version. `at` is
/// the statement of the region just before which an expression is meant.
class Assumptions {
 public:
  /// None can be made.
  Assumptions() = default;

  /// For a version that serves runs whose unknown integers lie between `least` and `most`.
  Assumptions(const dc::Region& region, std::int64_t least, std::int64_t most, plan::Model& model);

  /// The version serves only larger sizes; 0 if it is the one for any.
  std::int64_t least() const { return least_; }

  /// The most that the integer can be, if it is constant or can be assumed.
  std::optional<std::int64_t> bound(const ir::Expr& expr, const ir::Stmt& at);

  /// The constant 1 if the condition holds at all those sizes and can be assumed; otherwise itself.
  ir::Expr assume(const ir::Expr& condition, const ir::Stmt& at);

  /// With constants for the scalars that are the same at all those sizes, such as lower bounds.
  ir::Expr settle(const ir::Expr& expr, const ir::Stmt& at);

  /// The same value in terms of what holds where the region starts; absent if there is none.
  ir::Expr at_entry(ir::Expr expr, const ir::Stmt& at) const;

  /// It can be evaluated where the region starts, and never faults.
  ir::Expr guard() const;

 private:
  void add(const ir::Expr& condition);

  const ir::Program* program_ = nullptr;
  ir::Statements statements_;
  std::optional<ir::Changes> all_;    ///< Of the statements.
  std::vector<ir::Changes> changes_;  ///< Of each.
  std::int64_t least_ = 0;
  std::int64_t most_ = 0;
  std::vector<plan::Values> samples_;  ///< Where the region starts; the first is of the largest sizes.
  std::vector<ir::Expr> conditions_;
};

}  // namespace sf95c::xform
