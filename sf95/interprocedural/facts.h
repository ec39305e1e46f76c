#pragma once

#include <functional>
#include <map>
#include <set>

#include "core/ir/walk.h"

namespace sf95c::sf95 {

/// What is known of scalars at one point of a procedure: a constant, or for an integer a small formula in
/// others.
class Facts {
 public:
  explicit Facts(const ir::Program& program) : program_(&program) {}

  /// With constants and plain copies put in, and in subscripts the formulas too. This never adds work for the
  /// host.
  ir::Expr value(const ir::Expr& expr) const;

  /// With all that is known put in, and tidied: for bounds, extents and strides.
  ir::Expr shape(const ir::Expr& expr) const;

  /// The scalar has been assigned `formula`, which is the outcome of `shape` just before.
  void learn(const ir::Expr& scalar, const ir::Expr& formula);

  /// The scalar has been assigned an element of an array plus a constant, as in `inner = points(1) - 2`.
  /// Shapes then have the scalar in place of that element, so that bounds which use either can be compared.
  void learn_copy(const ir::Expr& scalar, const ir::Expr& formula);
  bool has_copies() const { return !elements_.empty(); }

  void learn_is_not_zero(const ir::Expr& scalar) { not_zero_.insert(scalar.variable()); }

  /// Drops what is known of, or in terms of, the variables that pass the test. Tells whether there was any.
  bool forget(const std::function<bool(ir::VariableId)>& changes);

  /// Keeps what holds in both.
  void meet(const Facts& other);

  bool implies(const Facts& other) const;

 private:
  ir::Expr fold_comparison(const ir::Expr& node) const;
  bool is_not_zero(const ir::Expr& expr) const;

  const ir::Program* program_;
  std::map<ir::VariableId, ir::Expr> formulas_;
  std::vector<std::pair<ir::Expr, ir::Expr>> elements_;  ///< Each with its formula.
  std::set<ir::VariableId> not_zero_;
};

}  // namespace sf95c::sf95
