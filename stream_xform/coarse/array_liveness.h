#pragma once

#include "ir/walk.h"

namespace sf95c::xform {

/// Whether nothing outside the statements can read what they store in the array. Every read elsewhere must
/// follow, in its own block, a nest that has just written all that it reads.
bool is_dead_outside(const ir::Program& program, ir::VariableId array, ir::Statements statements);

/// Whether the statements read only what they have just written of the array.
bool is_written_first(const ir::Program& program, ir::VariableId array, const ir::Block& statements);

}  // namespace sf95c::xform
