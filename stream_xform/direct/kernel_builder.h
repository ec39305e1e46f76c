#pragma once

#include "stream_xform/lower/kernel_writer.h"
#include "stream_xform/lower/work_list.h"

namespace sf95c::xform {

/// What a kernel must know about the strip, as host expressions.
struct StripTerms {
  ir::Expr first_counter;
  ir::Expr step;
  ir::Expr length;
};

/// The kernel for the stretch [begin, end) of the work: one loop across the clusters.
KernelDraft build_kernel(const LoopBody& body, const WorkList& work, int begin, int end,
                         const StripTerms& strip, const Machine& machine);

}  // namespace sf95c::xform
