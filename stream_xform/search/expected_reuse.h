#pragma once

// What stays in the SRF is decided after the mappings, but a mapping's price depends on it. So the search
// looks for the loads that repeat or slide with a host loop, and expects those to stay.

#include "stream_xform/context.h"

namespace sf95c::xform {

/// The outermost host loop in whose iterations the load moves the same words; or null.
const ir::Stmt* repeating_loop(const plan::Transfer& load, const plan::StripLoop& loop,
                               const ir::Program& program);

/// The words that one run of a load moves, in the iterations of the host loop just around it.
struct Slide {
  std::int64_t first = 0;  ///< In the first iteration.
  std::int64_t span = 0;
  std::int64_t hop = 0;
};

/// Nothing unless all three are constant, and it moves forward.
std::optional<Slide> slide_of(const plan::Transfer& load, const plan::StripLoop& loop,
                              const Context& context);

/// For a loop that is on trial: marks the loads that a resident is likely to spare.
void mark_expected_reuse(plan::StripLoop& loop, const Context& context);

}  // namespace sf95c::xform
