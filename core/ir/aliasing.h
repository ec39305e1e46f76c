#pragma once

// Which variables may share bytes. Those of COMMON and EQUIVALENCE do where their homes overlap. A pointer, a
// TARGET dummy or a component's view may share those of any aliased variable of its type.

#include "core/ir/program.h"

namespace sf95c::ir {

bool may_alias(const Program& program, VariableId a, VariableId b);

/// A test that the two variables, as they now lie, have no byte in common. It never faults.
Expr are_apart(const Program& program, VariableId a, VariableId b);

/// Another name for the same elements, if the program has one.
VariableId find_view(const Program& program, const Variable& view);

/// Adds the initial bytes of a variable that lies at that offset; a zero is one that nothing gave.
void overlay(std::string& initial, std::size_t offset, const std::string& more);

}  // namespace sf95c::ir
