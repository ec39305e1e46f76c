#pragma once

#include <functional>

#include "stream_xform/rewrite/probe.h"

namespace sf95c::xform {

/// A loop in two forms, which stand in the branches of an IF until the rewrites after it have had their turn.
/// The ELSE is the source.
struct Trial {
  ir::VariableId marker = ir::no_variable;  ///< The condition of that IF, which never runs.
  /// What takes the place of the IF, unless the search's prices favour the source.
  std::function<std::optional<ir::Block>(const ir::If& forms, Probe& probe)> decide;
  ir::Diagnostic remark;  ///< If something does.
};

/// Null unless the statement is the IF of one.
const Trial* trial_of(const ir::Stmt& stmt, const std::vector<Trial>& trials);

/// The sum over the outermost loops of the cycles of one iteration, where all goes as it is likely to.
double cycles_per_trip(const ir::Block& block, bool only_added, Probe& probe);

void decide_trials(const std::vector<Trial>& trials, Probe& probe, ir::Diagnostics& remarks);

}  // namespace sf95c::xform
