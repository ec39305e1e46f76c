// A legal schedule becomes kernels and a strip loop. One with lags has its buffers and calls from rings/.
//
// The references are gathered into groups and slices (organise/), each of which gets its buffers and
// transfers (buffers.h). The parts of each stage become one body (stages.h), whose work is cut into as few
// kernels as fit the machine (kernel_builder.h). Last, the transfers that may meet are ordered
// (strip_order.h).
#pragma once

#include "stream_xform/fine/nest.h"
#include "stream_xform/lower/kernel/swizzle.h"
#include "stream_xform/lower/strips/kernel_call.h"
#include "stream_xform/organise/homes.h"

namespace sf95c::xform {

struct Lowered {
  plan::StripLoop loop;  ///< Its sizes are open.
  ir::Expr condition;    ///< What must hold at run time, beyond the nest's own condition.
  std::vector<Home> homes;
  int registers_used = 0;
  int scratchpad_words = 0;
};

struct Lowering {
  Effort effort = Effort::sketch;
  int first_register =
      0;  ///< Microcontroller registers are taken in turn, so that neighbouring loops keep theirs.
};

Result<Lowered> lower(const MappedNest& nest, Lowering how, dc::Matrix& matrix, Context& context,
                      Swizzles& swizzles);

}  // namespace sf95c::xform
