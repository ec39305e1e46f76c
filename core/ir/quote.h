#pragma once

#include <string>

#include "core/ir/program.h"

namespace sf95c::ir {

/// A scalar or an element for a remark: as the source writes it at its place, or else in short.
std::string to_source(const Expr& reference, const Program& program);

}  // namespace sf95c::ir
