#pragma once

// What decides whether two statements may change places.

#include <set>

#include "core/ir/liveness.h"
#include "dc_matrix/sections.h"

namespace sf95c::dc {

struct Effects {
  std::vector<Section> sections;

  /// Scalars that it sets before it reads them, and that nothing reads after it, such as most counters.
  std::set<ir::VariableId> scratch;

  std::vector<ir::Expr> trips;  ///< Of its loops, if it is a perfect nest.
  bool is_movable = false;
};

bool commute(const Effects& a, const Effects& b);
/// For closed statements that are not in the program, so that all their scalars count.
bool commute(const ir::Program& program, ir::Statements a, ir::Statements b);

/// For the statements as they are when it is made.
class EffectFinder {
 public:
  explicit EffectFinder(const ir::Program& program)
      : program_(program), liveness_(program), sections_(program) {}

  Effects of(const ir::Stmt& stmt);

 private:
  const ir::Program& program_;
  ir::Liveness liveness_;
  Sections sections_;
};

}  // namespace sf95c::dc
