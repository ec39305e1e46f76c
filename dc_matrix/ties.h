// The dependences among the statements of one nest, for the rewrites that split, join or reorder its loops.
#pragma once

#include <functional>

#include <optional>
#include "dc_matrix/dependence.h"

namespace sf95c::dc {

/// Two references that may touch one element, which one of them writes.
struct Tie {
  const Reference& earlier;
  const Reference& later;
  std::size_t from = 0;  ///< The statements of the body that hold them.
  std::size_t to = 0;

  bool is_flow() const { return earlier.is_write && !later.is_write; }
};

/// Of the body of the first `depth` loops of a perfect nest, which need not be in the program.
class Ties {
 public:
  using Test = std::function<bool(const Tie&)>;

  /// The iterations that a tie may join. They differ first in one of the loops [outer, inner), or with
  /// `or_none` may also be the same.
  struct Levels {
    std::size_t outer = 0;
    std::size_t inner = 0;
    bool or_none = false;
  };

  Ties(const ir::Program& program, const ir::Stmt& nest, std::size_t depth, Solver& solver);

  /// A scalar of the body that may be another of its variables, with one of the two written. No reference
  /// tells when those meet, so `any` then always holds.
  std::optional<ir::VariableId> second_name() const { return second_name_; }

  /// Only the pairs that pass `matters` are put to isl. It stops once `is_enough`, and tells whether it has.
  bool any(
      Levels levels, const Test& matters, const Test& is_enough = [](const Tie&) { return true; });

 private:
  Region region_;
  Dependences dependences_;
  Nest loops_;
  std::optional<ir::VariableId> second_name_;
  std::vector<std::size_t> owners_;  ///< Of the last so many references; those in the bounds come first.
};

}  // namespace sf95c::dc
