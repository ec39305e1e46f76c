#pragma once

// Keeps an image of an array while a stretch of statements runs, as a cache that is written back.
//
// The host has two flags. The image is filled before a loop uses it, unless it is valid. It is stored, if it
// has changed, before anything else uses the array and wherever control leaves the stretch. So any statement
// may stand in the stretch: only the gain depends on what does.

#include "kernel_reuse/candidate.h"

namespace sf95c::reuse {

/// For each array: every host loop, every stretch between two statements that must have it in memory, and
/// every two neighbours among its users.
std::vector<Candidate> image_candidates(const plan::Region& region, xform::Context& context);

/// Gives the region an image of at most so many words. After a refusal, the region is of no use.
std::optional<Refusal> add_resident(const ImageCandidate& kind, const Candidate& candidate,
                                    std::int64_t words, plan::Region& region, xform::Context& context);

}  // namespace sf95c::reuse
