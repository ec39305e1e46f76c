#pragma once

#include "backend/plan/plan.h"
#include "backend/time_model/model.h"
#include "core/ir/program.h"
#include "core/isa/program.h"

namespace sf95c::codegen {

enum class Purpose {
  run,
  check,  ///< Each strip loop is also run on the host, and compared.
  count,  ///< Of a counting program, whose cycles mean nothing.
};

/// The finished program: host bytecode for everything, with the plan's strip loops in place of their sources.
/// Adds its own scalars to `program`.
isa::Program generate(ir::Program& program, const plan::Plan& plan, const plan::Model& model,
                      Purpose purpose);

}  // namespace sf95c::codegen
