#pragma once

#include "stream_xform/search/analyses.h"

namespace sf95c::xform {

/// The search for schedules. From the outside in, it gives each loop the fastest schedule that runs it with
/// all that is inside it, fused with its neighbours where the time model says that it pays. A loop that has
/// none stays on the host, with a remark, and the loops inside it have their turn. What it leaves is for
/// `stream_single_loops`.
void cover_nests(plan::Region& region, Analyses& analyses);

}  // namespace sf95c::xform
