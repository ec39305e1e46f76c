// What the cells of the matrix say about traffic and reuse, as functions of the tile's sizes.
#pragma once

#include "dc_matrix/access.h"

namespace sf95c::dc {

/// The iterations of each loop in a tile, where they are known.
using Tile = std::vector<std::optional<std::int64_t>>;

/// All the iterations of the loops.
Tile trips_of(const Nest& nest);

/// A cell's access over the numbers of the iterations, in place of the counters.
Access by_iteration(const Access& access, const Nest& nest);

/// The elements in the box around all that the accesses touch in one tile, counted on the coarsest grid that
/// holds them. They are of one array, over iteration numbers.
std::optional<std::int64_t> footprint(const std::vector<Access>& accesses, const Tile& tile);

struct Reuse {
  int loop = 0;  ///< The innermost along which an element is used again.
  /// The fewest innermost iterations between the two uses, if the sizes that it takes are known.
  std::optional<std::int64_t> distance;
};

/// Looks along one loop at a time.
std::optional<Reuse> reuse_of(const std::vector<Access>& accesses, const Tile& tile);

}  // namespace sf95c::dc
