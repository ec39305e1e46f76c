#pragma once

// What lies between the elements of an array. A transfer that moves more than its references name must ask.

#include "core/ir/program.h"

namespace sf95c::dc {

/// Whether the elements follow each other in memory, in their order and without gaps, as those of a section
/// need not. The host can evaluate it if the array exists.
ir::Expr is_contiguous(const ir::Variable& array);

/// Whether two arrays that share no element may lie among each other, as the integers and the reals of one
/// array of records do.
bool are_interleaved(const ir::Program& program, ir::VariableId a, ir::VariableId b);

}  // namespace sf95c::dc
