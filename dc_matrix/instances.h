// The instances of references, as integer sets.
#pragma once

#include <map>

#include "dc_matrix/integer_set.h"
#include "dc_matrix/region.h"

namespace sf95c::dc {

/// Builds a set of instances, or of pairs of them, within a scope: one run of a loop, or of some statements.
/// What is invariant in the scope is an unknown that all instances share; each has its own for the counters
/// of the scope's loops.
class Instances {
 public:
  /// The unknowns of one instance's counters.
  using Counters = std::map<ir::VariableId, int>;

  explicit Instances(const ir::Changes& scope) : scope_(scope) {}

  IntegerSet set;

  /// Nothing unless the expression is affine.
  std::optional<Row> row(const ir::Expr& expr, const Counters& counters);

  /// Gives the loop's counter an unknown, within the loop's bounds. False if those are not affine, and so
  /// constrain it less than they should.
  bool enter(const ir::Do& loop, Counters& counters);
  bool bound(const ir::Do& loop, const Row& counter, const Counters& outer);

  /// The unknowns that stand for invariants.
  std::vector<int> symbols() const;

 private:
  bool limit(const Row& counter, const ir::Expr& bound, int side, const Counters& outer);
  int symbol(const ir::Expr& atom);

  const ir::Changes& scope_;
  std::vector<std::pair<ir::Expr, int>> symbols_;
};

}  // namespace sf95c::dc
