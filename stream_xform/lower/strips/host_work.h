#pragma once

#include "stream_xform/lower/strips/strip_builder.h"

namespace sf95c::xform {

/// Gives the loop what the scans, the watches and the exit of its body need of the host, and what --check
/// must know.
void add_host_work(const LoopBody& body, StripBuilder& strips);

}  // namespace sf95c::xform
