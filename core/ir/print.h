#pragma once

#include <string>

#include "core/ir/program.h"

namespace sf95c::ir {

/// The expression in a form close to Fortran's.
std::string to_string(const Expr& expr, const Program& program);

/// The whole program, for `--emit ir`.
std::string to_string(const Program& program);

}  // namespace sf95c::ir
