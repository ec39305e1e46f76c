// Dependences by value, for work arrays.
#pragma once

#include <map>

#include "dc_matrix/array_liveness.h"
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

/// Remembers its answers, and what it has learnt of each array's other readers on the way. So the program's
/// statements must not change while it is in use.
class PrivateArrays {
 public:
  PrivateArrays(const ir::Program& program, Solver& solver)
      : program_(program), solver_(solver), liveness_(program) {}

  const PrivacyIf& of(ir::VariableId array, const ir::Stmt& loop);

 private:
  class OtherReaders;
  using Question = std::pair<ir::VariableId, const ir::Stmt*>;

  PrivacyIf find(ir::VariableId array, const ir::Stmt& loop);
  const ir::Expr& test_of_filling(ir::VariableId array, const ir::Stmt& loop);

  const ir::Program& program_;
  Solver& solver_;
  ArrayLiveness liveness_;
  std::map<Question, PrivacyIf> answers_;
  std::map<Question, ir::Expr> tests_;
};

}  // namespace sf95c::dc
