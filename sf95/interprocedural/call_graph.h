#pragma once

#include <set>
#include <vector>

#include "core/ir/program.h"

namespace sf95c::sf95 {

/// What a call of a procedure does, with all that it calls in turn.
struct Summary {
  std::set<int> callees;
  std::set<ir::VariableId> used;     ///< Globals and views.
  std::set<ir::VariableId> written;  ///< Of those, the ones that it may change.

  /// For each parameter that is the address of a scalar which the procedure reads and cannot change: that
  /// dummy.
  std::vector<ir::VariableId> only_read;

  std::set<std::size_t> unused_parameters;  ///< By position.

  bool computes_in_loops = false;
  bool is_recursive = false;
  int call_sites = 0;  ///< Of the procedure itself, in the whole program.

  bool may_write_through(std::size_t parameter) const {
    return only_read[parameter] == ir::no_variable && !unused_parameters.contains(parameter);
  }
};

/// One for each procedure.
std::vector<Summary> summarise(const ir::Program& program);

}  // namespace sf95c::sf95
