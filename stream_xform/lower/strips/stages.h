// From the parts of one stage to the source of its kernels.
#pragma once

#include "stream_xform/lower/kernel/kernel_builder.h"
#include "stream_xform/lower/strips/buffers.h"

namespace sf95c::xform {

struct StageSource {
  KernelSource kernel;
  std::map<StreamKey, plan::Stream> streams;  ///< Those of its groups.
  std::map<StreamKey, std::string> names;     ///< Of those that are only a part of their buffer.
  Halo halo;
  ir::Expr words;  ///< Of a stream with one for each iteration, if the halo and the strip do not tell.
};

/// The body of the stage is that of its parts, one after another, with each load taken from its group, from
/// an argument or from the part that feeds it. `bodies` are those of all parts. It has the reductions of all,
/// but gives a value only to its own.
StageSource build_stage(const Stage& stage, const std::vector<const LoopBody*>& bodies, const Groups& groups,
                        const std::vector<Buffers>& buffers, StripBuilder& strips);

/// The stage that writes the indices of the strips' lattices.
StageSource build_index_stage(StripBuilder& strips);

/// The counter of one of a part's loops, in the first iteration of a strip, plus the halo.
ir::Expr first_counter(const dc::Part& part, int counter, const Halo& halo, const StripBuilder& strips);

}  // namespace sf95c::xform
