#pragma once

#include "stream_xform/context.h"

namespace sf95c::xform {

/// The region with each of the context's ready covers in front of what it has for those statements, which is
/// kept as a spare if the cover's condition can fail. A ready cover that would take a part of another is left
/// out.
plan::Region with_ready_covers(plan::Region mapped, Context& context);

}  // namespace sf95c::xform
