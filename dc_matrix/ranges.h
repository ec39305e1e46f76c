#pragma once

#include "dc_matrix/instances.h"

namespace sf95c::dc {

/// Proofs about the counters of a nest, from its bounds. What does not change in the scope is a symbol.
class Ranges {
 public:
  Ranges(const ir::Changes& scope, Solver& solver) : scope_(scope), solver_(solver) {}

  /// Its last loop never has an iteration.
  bool is_empty(const Nest& nest) const;

  /// No run of its last loop has two iterations so far apart.
  bool is_shorter_than(const Nest& nest, std::int64_t length) const;

  /// The greater of the two, or with `side` -1 the less: one of them if it always is inside the nest.
  ir::Expr further(const ir::Expr& a, const ir::Expr& b, int side, const Nest& nest) const;

 private:
  const ir::Changes& scope_;
  Solver& solver_;
};

}  // namespace sf95c::dc
