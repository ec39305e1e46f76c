#pragma once

#include "imagine_sim/cost/parts.h"
#include "imagine_sim/statistics.h"

namespace sf95c::cost {

/// The joules of the chip and its DRAM for what a run has counted. The host is left out.
ByPart energy_of(const sim::Statistics& counted, const Machine& machine);

}  // namespace sf95c::cost
