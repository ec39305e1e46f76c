#pragma once

// The values of a transfer all at once, for the fast engine.

#include <span>
#include <vector>

#include "imagine_sim/main_memory.h"
#include "imagine_sim/memory/footprint.h"
#include "imagine_sim/memory/transfer.h"
#include "imagine_sim/srf/srf_array.h"

namespace sf95c::sim::fast {

/// Takes the checked indices from the SRF; none if the transfer is strided.
void read_indices(const Transfer& transfer, const SrfArray& srf, std::int64_t memory_bytes,
                  std::vector<std::int32_t>& indices);

void move_in_bulk(const Transfer& transfer, std::span<const std::int32_t> indices, MainMemory& memory,
                  SrfArray& srf, Footprint& footprint);

}  // namespace sf95c::sim::fast
