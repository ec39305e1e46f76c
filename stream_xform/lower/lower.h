#pragma once

// A legal schedule becomes kernels and a strip loop.
//
// The references get their homes (organise/): groups and slices, or rings. Each home gets its buffers and
// transfers (strips/buffers.h, rings/). The parts of each stage become one body, whose work is cut into as
// few kernels as fit the machine (strips/stage_calls.h). Last, the transfers that may meet are ordered.

#include "stream_xform/lower/rings/ring_layout.h"
#include "stream_xform/lower/strips/stage_calls.h"
#include "stream_xform/organise/homes.h"

namespace sf95c::xform {

struct Lowered {
  plan::StripLoop loop;  ///< Its sizes are open.
  ir::Expr condition;    ///< What must hold at run time, beyond the nest's own condition.
  std::vector<Home> homes;
  int registers_used = 0;
  int scratchpad_words = 0;
  stencil::RingLayout ring_layout;  ///< Of a schedule with lags.
};

Result<Lowered> lower(const MappedNest& nest, Lowering how, dc::Matrix& matrix, Context& context,
                      Swizzles& swizzles);

}  // namespace sf95c::xform
