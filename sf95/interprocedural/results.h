// A function whose result has a run-time size allocates it, and returns its address. The caller sees it
// through a view of its own, and releases it.
#pragma once

#include <set>
#include "core/ir/program.h"

namespace sf95c::sf95 {

/// Whether the statement is the one that returns such an address.
bool returns_an_array(const ir::Stmt& stmt, const ir::Procedure& function, const ir::Program& program);

/// Once such calls are inlined, gives each result one name, which is the function's. `takers` are the scalars
/// that the calls gave their addresses to.
void merge_results(ir::Procedure& caller, const std::set<ir::VariableId>& takers, ir::Program& program);

}  // namespace sf95c::sf95
