#pragma once

#include "stream_xform/body/loop_body.h"
#include "stream_xform/body/table_sizes.h"
#include "stream_xform/context.h"

namespace sf95c::xform {

/// Turns each gather from an array that the loops leave alone into a lookup on the chip, as far as there is
/// room: in the scratchpad, into which a kernel first broadcasts the array, or in an indexed SRF. Where the
/// subscript is a linear one shifted right, each strip of a single loop needs only a window of the array.
void use_tables(LoopBody& body, const dc::Nest& loops, const ir::Changes& changes, TableSizes& sizes,
                const Context& context);

/// The chip's tables cannot fault, so for each the body gets a reduction that notes an index out of range.
void watch_indices(LoopBody& body, ir::Program& program);

/// Of an access with a window, at that value of the counter.
ir::Expr window_subscript(const BodyAccess& access, const LoopBody& body, const ir::Expr& counter);

/// The most that so many iterations reach.
ir::Expr window_words(const BodyAccess& access, const LoopBody& body, const ir::Expr& iterations);

/// The longest strip whose window fits.
std::int64_t window_iterations(const BodyAccess& access, const LoopBody& body);

}  // namespace sf95c::xform
