#pragma once

#include "backend/plan/plan.h"
#include "core/ir/builder.h"

namespace sf95c::codegen {

/// Adds a DO that runs `body` for the iterations [begin, end) of the strip loop's source.
void add_host_part(ir::Builder& code, const plan::StripLoop& loop, const ir::Expr& begin, const ir::Expr& end,
                   ir::Block body);

}  // namespace sf95c::codegen
