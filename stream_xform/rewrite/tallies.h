#pragma once

#include "stream_xform/rewrite/trials.h"

namespace sf95c::xform {

/// Where iterations share nothing but an array into which they accumulate, each records its terms, and a
/// second nest adds those in the source's order. That is for terms that take a loop to find, so that the
/// first nest can run whole iterations on the clusters.
///
///     do i = 1, walkers                  do i = 1, walkers
///       do k = 1, steps                    do k = 1, steps
///         x = next(x)                        x = next(x);  term(k,i) = x * x
///         spread(k) = spread(k) + x * x  do i = 1, walkers
///                                          do k = 1, steps
///                                            spread(k) = spread(k) + term(k,i)
void defer_tallies(ir::Program& program, std::vector<Trial>& trials);

}  // namespace sf95c::xform
