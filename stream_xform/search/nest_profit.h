#pragma once

// Whether a nest is faster streamed whole than on the host.

#include "stream_xform/choice.h"

namespace sf95c::xform {

/// Infinite if only the run knows its trip counts.
double cycles_on_host(const Nest& nest, const Machine& machine);

/// A constant, or else a test of the trip counts. A mapping that a directive asks for need only pay for its
/// first strip.
ir::Expr is_worthwhile(const Choice& choice, bool is_directed, const plan::Region& region,
                       plan::Model& model);

}  // namespace sf95c::xform
