// Dependences by value, for work arrays.
#pragma once

#include "dc_matrix/integer_set.h"
#include "dc_matrix/region.h"

namespace sf95c::dc {

enum class Privacy {
  is_shared,      ///< An iteration may read what it has not written, or the array has other names.
  is_read_later,  ///< No iteration does, but a statement outside the loop may read what it leaves.
  is_private,
};

struct PrivacyIf {
  Privacy privacy = Privacy::is_shared;
  /// It is shared unless this holds: that the loops which fill it have a few iterations, as where `w(0) =
  /// w(1)` follows one, and reach as far as those which read it. The host can test that before the loop.
  ir::Expr condition = ir::integer(1);
};

PrivacyIf privacy_of(const ir::Program& program, ir::VariableId array, const ir::Stmt& loop, Solver& solver);

}  // namespace sf95c::dc
