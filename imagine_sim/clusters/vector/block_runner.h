#pragma once

#include <span>

#include "imagine_sim/clusters/state/cluster_state.h"
#include "imagine_sim/clusters/vector/batch_plan.h"
#include "imagine_sim/srf/srf_array.h"

namespace sf95c::sim {

/// What the blocks of one launch work on.
struct Surroundings {
  const Machine& machine;
  ClusterState& state;
  SrfArray& srf;
  std::byte* workspace;
  std::span<const isa::Bits> arguments;
  const isa::Microcode& code;
  std::span<isa::Descriptor>
      streams;  ///< The rest of each sequential one; the length falls below zero past the end.
};

/// Runs every iteration of a block that has at least one, in the first `enclosing` clusters. Tells whether it
/// ends the loop around it.
bool run_block(const Dataflow& flow, const BatchPlan& plan, Trips trips, int enclosing,
               const Surroundings& around);

}  // namespace sf95c::sim
