#pragma once

// The area of a chip. docs/cost.md describes the model.

#include "core/machine/machine.h"
#include "imagine_sim/cost/parts.h"

namespace sf95c::cost {

struct Floorplan {
  ByPart mm2;
  double logic_mm2 = 0;  ///< What the clock reaches: all but SRAM arrays, long wires, pins and pads.
  double core_side_mm = 0;

  double instruction_bits = 0;  ///< Of a VLIW word in the control store.
  double mean_lrf_words = 0;
  double cluster_bus_mm = 0;
  double clusters_side_mm = 0;  ///< Of the grid of all clusters.
};

Floorplan floorplan_of(const Machine& machine);

}  // namespace sf95c::cost
