#pragma once

// A FORALL evaluates its bounds and masks again for each assignment. Where those might then have changed
// under another name, their first values are put on a tape and read back.

#include "sf95/lower/unit.h"

namespace sf95c::sf95 {

/// Whether the expression may read the symbol's storage without naming it: through a pointer, EQUIVALENCE or
/// a procedure.
bool may_read_unseen(Unit& unit, const syntax::Expr& expr, const Symbol& symbol);

class Tape {
 public:
  /// `walk` makes loops that pass some values through the tape. It is called to count them, and to record
  /// them.
  void record(Code& code, const Code::Work& walk);

  /// Before loops that pass the same values in the same order.
  void rewind(Code& code) const { code.assign(position_, ir::integer(0)); }

  /// The next INTEGER or LOGICAL value, as it was recorded.
  Value pass(Code& code, const Value& value) const;

 private:
  ir::Expr position_;
  Value values_;
  bool is_recorded_ = false;
};

}  // namespace sf95c::sf95
