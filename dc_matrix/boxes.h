#pragma once

// Boxes of grid points, whose corners may be known only at run time.

#include <array>
#include <span>

#include "core/ir/expression.h"
#include "dc_matrix/integer_set.h"

namespace sf95c::dc {

/// Both ends are included, as i64.
struct Interval {
  ir::Expr low = ir::integer(0, ir::Type::i64);
  ir::Expr high = low;
};

constexpr int box_axes = 3;
using Box = std::array<Interval, box_axes>;

/// Answers with isl, for all values of what the corners read. False is no proof.
class BoxAlgebra {
 public:
  explicit BoxAlgebra(Solver& solver) : solver_(solver) {}

  /// From now on, a <= b is given.
  void suppose(const ir::Expr& a, const ir::Expr& b);

  /// Whether each point that lies in all of `meeting` lies in one of `others`.
  bool is_covered(std::span<const Box> meeting, std::span<const Box> others);

  bool holds(const Box& outer, const Box& inner) { return is_covered({&inner, 1}, {&outer, 1}); }
  bool are_apart(const Box& a, const Box& b) { return is_covered(std::array{a, b}, {}); }

 private:
  Row row_of(const ir::Expr& expr);
  void confine(IntegerSet& set, const Box& box);

  Solver& solver_;
  std::vector<ir::Expr> symbols_;  ///< Their unknowns follow those of a point.
  IntegerSet given_;
};

/// What a statement of a time step does with one plane of an array.
struct BoxUse {
  Box box;
  bool is_write = false;
  ir::Expr guard;  ///< The statement runs only in the steps in which this holds.
};

/// The dependences by value of such a plane.
struct StepFlows {
  bool is_exposed = false;  ///< A step reads what it is not sure to have written.
  bool is_carried = false;  ///< Some of that may be what an earlier step wrote.
  bool is_filled = false;   ///< Every step writes a box that holds all the others that it may.
};

/// The uses are in the order of the step.
StepFlows flows_of(std::span<const BoxUse> uses, BoxAlgebra& algebra);

}  // namespace sf95c::dc
