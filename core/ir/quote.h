#pragma once

#include <string>

#include "core/ir/program.h"

namespace sf95c::ir {

/// Its name, or for one that the compiler has made, what it holds.
std::string name_for_user(VariableId id, const Program& program);

/// Whether that is more than "an intermediate value".
inline bool has_name(VariableId id, const Program& program) {
  return !program.variables[id].is_temporary || !program.variables[id].meaning.empty();
}

/// A scalar or an element for a remark: as the source writes it at its place, or else in short.
std::string to_source(const Expr& reference, const Program& program);

}  // namespace sf95c::ir
