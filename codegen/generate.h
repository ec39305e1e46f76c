#pragma once

#include "ir/program.h"
#include "isa/program.h"
#include "stream_plan/model.h"
#include "stream_plan/plan.h"

namespace sf95c::codegen {

/// The finished program: host bytecode for everything, with the plan's strip loops in place of their sources.
/// Adds its own scalars to `program`. With `check`, each strip loop is also run on the host, and compared.
isa::Program generate(ir::Program& program, const plan::Plan& plan, const plan::Model& model, bool check);

}  // namespace sf95c::codegen
