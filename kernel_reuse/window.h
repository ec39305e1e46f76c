#pragma once

// A window is an image that slides with a host loop, over an array that the loop only reads. It holds the
// words of several iterations; then its tail moves to its head, and the rest is loaded, so that each word
// comes once.

#include "kernel_reuse/offer.h"

namespace sf95c::reuse {

/// The words that one run of a load moves, in the iterations of the host loop just around it.
struct Slide {
  std::int64_t first = 0;  ///< In the first iteration.
  std::int64_t span = 0;
  std::int64_t hop = 0;
};

/// Nothing unless all three are constant, and it moves forward.
std::optional<Slide> slide_of(const plan::Transfer& load, const plan::StripLoop& loop,
                              const xform::Context& context);

std::vector<Offer> offer_windows(const plan::Region& region, xform::Context& context);

}  // namespace sf95c::reuse
