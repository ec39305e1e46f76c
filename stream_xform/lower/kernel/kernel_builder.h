#pragma once

#include "stream_xform/lower/kernel/stream_port.h"
#include "stream_xform/lower/kernel/work_list.h"
#include "stream_xform/organise/slices.h"

namespace sf95c::xform {

/// A body whose accesses are streams, and whose counters know where the call starts.
struct KernelSource {
  KernelShape shape;
  LoopBody body;
  std::vector<Port> ports;  ///< By access.
  std::vector<Slice> slices;
  int scratchpad_words = 0;  ///< That its tables and tiles take.
};

/// The kernel for the stretch [begin, end) of the work. Every schedule's kernels are built here: the serial
/// loops of the shape stand around the copies of the body, and the body's own loops inside those.
KernelDraft build_kernel(const KernelSource& source, const WorkList& work, int begin, int end,
                         const Machine& machine, Swizzles& swizzles);

}  // namespace sf95c::xform
