#pragma once

#include "stream_xform/organise/tiler.h"

namespace sf95c::xform {

/// For a sweep in place that has no parallel loop. A band of iterations of `across`, or rows, goes to as many
/// lanes: the clusters, in `rounds` rounds. Each runs `along` in order, `skew` iterations behind the lane
/// before, and takes that lane's results through the communication unit. The first lane takes them from the
/// row before the band.
///
/// A strip is thus a parallelogram, which the address generators deal as one record for each lane. Where it
/// leaves the nest, its lanes store what they have loaded, so each strip waits for the one before. Throws an
/// `Obstacle` if it cannot be done.
Tiled map_to_wavefront(const Trial& trial);

}  // namespace sf95c::xform
