#pragma once

#include <vector>

#include "backend/codegen/step_emitter.h"

namespace sf95c::codegen {

/// Emits the host's loops over the strips of one loop, with the steps in them. Adds its kernels to the
/// program, and gives their numbers.
std::vector<int> emit_strips(const plan::StripLoop& loop, RegionResources& resources, Target& target);

}  // namespace sf95c::codegen
