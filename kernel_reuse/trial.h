#pragma once

// A region as it would be with one more resident.

#include "kernel_reuse/candidate.h"

namespace sf95c::reuse {

/// A copy of the region in which the candidate has at most so many words, and the loops in its scope have
/// strips that fit beside it. They are as near as can be to those in `sized_as`, or the best by the closed
/// form if that is null. A refusal is logged.
std::optional<plan::Region> with_resident(const plan::Region& region, const Candidate& candidate,
                                          std::int64_t words, const plan::Region* sized_as,
                                          xform::Context& context);

/// For the log, such as "an image of u in 4032 words".
std::string describe(const Candidate& candidate, std::int64_t words, const ir::Program& program);

}  // namespace sf95c::reuse
