#pragma once

// At the smallest sizes no strip pays, and the tests that find this out, one for each run of each nest, cost
// as much as the loops do. So a region of run-time size first tests once whether it is all the host's.

#include <optional>

#include "dc_matrix/region.h"
#include "stream_xform/context.h"

namespace sf95c::xform {

struct HostVersion {
  plan::Region plan;  ///< It has only a guard.
  std::int64_t size = 0;
};

/// For the sizes at which the timeline finds the host faster than the plan and its versions, if there are any
/// and the region can tell them when it starts.
std::optional<HostVersion> find_host_version(const plan::Region& plan, const dc::Region& source,
                                             Context& context);

}  // namespace sf95c::xform
