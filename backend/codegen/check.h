#pragma once

#include "backend/plan/plan.h"

namespace sf95c::codegen {

/// The code for --check around a strip loop. `before` runs the same iterations on the host, notes what they
/// leave behind, and undoes them; `after` compares that with what the strips left.
///
/// The host follows the clusters' recipes for library functions. So everything must match bit for bit, but
/// for the sign of a zero minimum or maximum, and the real sums that the clusters reorder. Those must agree
/// once each side has back what its additions rounded away: see core/isa/sum_marks.h. The totals of a
/// segmented sum get the worst-case bound of its longest segment.
struct Check {
  ir::Block before;
  ir::Block after;
};

Check make_check(const plan::StripLoop& loop, ir::Program& program);

/// `piece` is any of the cover's loops: they all store and reduce the same things.
Check make_check(const plan::Cover& cover, const plan::StripLoop& piece, ir::Program& program);

}  // namespace sf95c::codegen
