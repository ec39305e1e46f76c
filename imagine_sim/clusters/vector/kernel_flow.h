#pragma once

// The dataflow of a whole kernel: when its blocks can be evaluated one after another, each to its end.

#include <optional>
#include <span>
#include <vector>

#include "imagine_sim/clusters/state/trips.h"
#include "imagine_sim/clusters/vector/dataflow.h"

namespace sf95c::sim {

struct KernelFlow {
  isa::Outline outline;
  std::vector<Dataflow> blocks;  ///< Empty for a block with inner ones.
};

/// Fails if a block's dataflow cannot be recovered, or if it could matter that a result lands after its block
/// has ended: if a later block may use its register or stream first.
std::optional<KernelFlow> recover_kernel(const isa::Microcode& microcode, const isa::RegisterMap& map,
                                         const Machine& machine);

/// A flag for each register.
using RegisterSet = std::vector<bool>;

/// Adds the registers that some block may read before that block writes them.
void add_block_inputs(const KernelFlow& kernel, RegisterSet& registers);

/// Adds the registers that the kernel may read before it writes them.
void add_kernel_inputs(const KernelFlow& kernel, RegisterSet& registers);

/// The most rounds by which the writes to `output` ever lead the reads of `input`, cycle by cycle or batch by
/// batch, until the last of those reads. It is negative if they always lag, and minus infinity if there are
/// none.
double lead_of_writes(const KernelFlow& kernel, std::span<const Trips> trips, int input, int output);

}  // namespace sf95c::sim
