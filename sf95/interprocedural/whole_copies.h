#pragma once

// gfortran makes y = x a memmove if both are whole arrays of explicit shape, so it is right even if they
// overlap. Any other array statement runs forward.

#include <set>

#include "core/ir/program.h"

namespace sf95c::sf95 {

/// Whether the statements copy one of those arrays to another in that way.
bool has_whole_copy(const ir::Block& block, const std::set<ir::VariableId>& arrays,
                    const ir::Program& program);

/// Makes each such copy run backward if its target lies higher.
void direct_whole_copies(ir::Block& block, const std::set<ir::VariableId>& arrays,
                         const ir::Program& program);

}  // namespace sf95c::sf95
