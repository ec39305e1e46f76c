#pragma once

#include <span>

#include "kernel_reuse/candidate.h"

namespace sf95c::reuse {

/// Tells each loop which of its arrays it moves again and again because they are too large to stay in the
/// SRF.
void note_lost_reuse(plan::Region& region, std::span<const Candidate> candidates, xform::Context& context);

}  // namespace sf95c::reuse
