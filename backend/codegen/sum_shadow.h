#pragma once

#include <map>

#include "core/ir/builder.h"
#include "core/ir/walk.h"

namespace sf95c::codegen {

/// For --check: code that goes with the host's run of a loop, and measures the rounding of one real sum.
///
///     t = s + x(i)        loss of t = loss of s + (what the addition rounds away)
///     s = t               loss of s = loss of t
class SumShadow {
 public:
  /// The sum is in `home`, which is a scalar or an element that does not move.
  static SumShadow of_one(const ir::Expr& home, ir::Statements statements, ir::Builder& before);

  /// The sum is that of all the array's elements.
  static SumShadow of_table(ir::VariableId array, ir::Type type, ir::Statements statements,
                            ir::Builder& before);

  /// Adds the code that goes before the assignment. If that takes its value from the sum, it returns how far
  /// two orders of the additions may take that value apart, as an expression for the same place.
  ir::Expr follow(ir::Builder& code, const ir::Assign& assign);

  /// The exact sum less the host's, as an f64.
  const ir::Expr& loss() const { return own_.loss; }

  /// How far the host's and the clusters' sums may be apart once both have their losses back.
  ir::Expr tolerance() const;

 private:
  /// Three f64.
  struct Shadow {
    ir::Expr loss;
    ir::Expr slack;  ///< The terms' magnitudes, each times twice the unit roundoff.
    ir::Expr additions;
  };

  SumShadow(ir::VariableId variable, ir::Type type, ir::Statements statements, ir::Builder& before);

  static Shadow choose(const ir::Expr& condition, const Shadow& a, const Shadow& b);
  static Shadow new_shadow(ir::Builder& code);
  static void set(ir::Builder& code, const Shadow& target, const Shadow& value);

  bool carries_sum(const ir::Expr& value) const;
  ir::Expr is_home(const ir::Expr& read) const;
  Shadow of_term(const ir::Expr& term) const;
  Shadow shadow_of(const ir::Expr& value);
  ir::Expr bound(const Shadow& shadow, const ir::Expr& additions) const;

  ir::VariableId variable_;
  ir::Type type_;
  ir::Expr address_;  ///< Of the home, if that is an element.
  bool is_table_ = false;
  Shadow own_;
  std::map<ir::VariableId, Shadow> carriers_;  ///< Other scalars that the sum passes through.
  int additions_in_body_ = 0;
};

}  // namespace sf95c::codegen
