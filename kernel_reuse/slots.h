#pragma once

// Strips that an outer loop would load again stay in the SRF as they were loaded, each in a slot of its own.
// If not all fit, those that stay are spread evenly, so that the others are loaded while their kernels run.
// Any layout will do, but nothing may write the array meanwhile.

#include "kernel_reuse/candidate.h"

namespace sf95c::reuse {

std::vector<Candidate> slot_candidates(const plan::Region& region, xform::Context& context);

}  // namespace sf95c::reuse
