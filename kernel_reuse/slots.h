#pragma once

// Strips that an outer loop would load again stay in the SRF as they were loaded, each in a slot of its own.
// If not all fit, those that stay are spread evenly, so that the others are loaded while their kernels run.
// Any layout will do, but nothing may write the array meanwhile.

#include "kernel_reuse/candidate.h"

namespace sf95c::reuse {

std::vector<Candidate> slot_candidates(const plan::Region& region, xform::Context& context);

/// Gives the region slots of at most so many words. After a refusal, the region is of no use.
std::optional<Refusal> add_resident(const SlotsCandidate& kind, const Candidate& candidate,
                                    std::int64_t words, plan::Region& region, xform::Context& context);

/// How much of so much room the slots had best take, by the closed form. Nothing if it cannot tell.
std::optional<std::int64_t> best_words_for(const SlotsCandidate& kind, const Candidate& candidate,
                                           std::int64_t room, const plan::Region& region,
                                           xform::Context& context);

}  // namespace sf95c::reuse
