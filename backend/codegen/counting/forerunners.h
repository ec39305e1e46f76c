#pragma once

#include <set>

#include "core/ir/program.h"

namespace sf95c::codegen {

/// The statements that may run before one of the targets does, in any procedure.
std::set<const ir::Stmt*> forerunners_of(const std::set<const ir::Stmt*>& targets,
                                         const ir::Program& program);

}  // namespace sf95c::codegen
