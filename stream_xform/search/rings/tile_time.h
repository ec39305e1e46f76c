#pragma once

#include "stream_xform/lower/lower.h"

namespace sf95c::xform::stencil {

/// The closed form for a constant geometry, whose grid has so many slices: the longest of what the clusters,
/// the SRF's port, the host and the memory need, and in each pass a load and a store that overlap nothing.
double cycles_of(const Grid& grid, const Lowered& lowered, const Geometry& geometry, std::int64_t slices,
                 plan::Model& model);

}  // namespace sf95c::xform::stencil
