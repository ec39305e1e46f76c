#pragma once

#include "stream_xform/lower/kernel/stream_port.h"
#include "stream_xform/lower/strips/strip_builder.h"
#include "stream_xform/organise/groups.h"

namespace sf95c::xform {

/// For a kernel with windows. A group whose words the kernel needs again, or in another order than they come
/// in, gets a tile in the scratchpad; `ports` has the port of each. The strips are cut to what the scratchpad
/// then holds.
void share_scratchpad(const Groups& groups, const std::vector<Port*>& ports, StripBuilder& strips);

/// Where a wavefront looks up a group that only its serial loop moves.
constexpr bool is_looked_up(const Port& port, int skew) {
  return skew > 0 && !port.is_dealt;
}

}  // namespace sf95c::xform
