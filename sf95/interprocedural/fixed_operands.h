#pragma once

// gfortran reads the scalar operands of an array statement once, before its loops. That shows if the
// statement writes one of them under another name.

#include <set>

#include "core/ir/program.h"

namespace sf95c::sf95 {

/// Whether an array statement writes one of those variables, and has a scalar operand in another.
bool has_fixed_operand(const ir::Block& block, const std::set<ir::VariableId>& names,
                       const ir::Program& program);

/// Copies each such operand before its statement.
void read_fixed_operands_first(ir::Block& block, const std::set<ir::VariableId>& names, ir::Program& program);

}  // namespace sf95c::sf95
