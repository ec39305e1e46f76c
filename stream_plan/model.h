#pragma once

#include "ir/program.h"
#include "machine/machine.h"
#include "stream_plan/memory_model.h"
#include "stream_plan/placement.h"

namespace sf95c::plan {

/// What a loop's extent, or any integer, is taken to be if nothing is known of it.
constexpr std::int64_t typical_extent = 300;

/// The iterations of a host loop that ends by a test, or whose bounds are not known.
constexpr std::int64_t typical_steps = 100;

/// What every prediction for one program shares.
struct Model {
  const ir::Program& program;
  const Machine& machine;
  Placement placement;
  MemoryModel memory{machine};
  std::int64_t size = typical_extent;  ///< What an unknown integer is taken to be in the present version.
};

}  // namespace sf95c::plan
