#pragma once

#include <map>
#include <vector>

#include "sf95/interprocedural/facts.h"

namespace sf95c::sf95 {

/// Finds the bounds and strides of views that have the same constant value at every access, as those of an
/// allocatable whose extents are parameters. Such an array is then as good as one of fixed size.
class ConstantShapes {
 public:
  /// Those of the statement itself, before which the facts hold.
  void note_accesses(const ir::Stmt& stmt, const Facts& facts, const ir::Program& program);

  /// Once all statements have been noted, puts the constants into the arrays' dimensions.
  void settle(ir::Program& program) const;

 private:
  std::map<ir::VariableId, std::vector<ir::Dimension>> dimensions_;  ///< What holds at the accesses so far.
};

}  // namespace sf95c::sf95
