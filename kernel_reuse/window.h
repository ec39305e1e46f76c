#pragma once

// A window is an image that slides with a host loop, over an array that the loop only reads. It holds the
// words of several iterations; then its tail moves to its head, and the rest is loaded, so that each word
// comes once.

#include "kernel_reuse/candidate.h"

namespace sf95c::reuse {

std::vector<Candidate> window_candidates(const plan::Region& region, xform::Context& context);

/// Gives the region a window of at most so many words. After a refusal, the region is of no use.
std::optional<Refusal> add_resident(const WindowCandidate& window, const Candidate& candidate,
                                    std::int64_t words, plan::Region& region, xform::Context& context);

}  // namespace sf95c::reuse
