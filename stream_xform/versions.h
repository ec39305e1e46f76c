#pragma once

#include <functional>

#include "dc_matrix/region.h"
#include "stream_xform/context.h"

namespace sf95c::xform {

/// What stays in the SRF, and in what strips, depends on the sizes. If only the run knows them, `make_plan`
/// is called for each of a few classes of small sizes, with the context's assumptions set, and then without
/// any.
plan::Region plan_versions(const dc::Region& region, Context& context,
                           const std::function<plan::Region()>& make_plan);

}  // namespace sf95c::xform
