#pragma once

#include "stream_xform/rewrite/probe.h"

namespace sf95c::xform {

/// A loop in two forms, which stand in the branches of an IF until the rewrites after it have had their turn.
struct Trial {
  ir::VariableId marker = ir::no_variable;  ///< The condition of that IF, which nothing assigns.
  double stride =
      1;  ///< The source's iterations in one of each loop that the compiler has added to the THEN.
  ir::Diagnostic remark;  ///< If the THEN wins.
};

/// Leaves of each the branch whose iterations the search prices lower.
void decide_trials(const std::vector<Trial>& trials, Probe& probe, ir::Diagnostics& remarks);

}  // namespace sf95c::xform
