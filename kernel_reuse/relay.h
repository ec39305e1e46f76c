#pragma once

// Kernels that copy a rectangle from one place in the SRF to another, where no stream could start on its
// first word or keep to its rows.

#include "kernel_reuse/candidate.h"

namespace sf95c::reuse {

/// A transfer's buffer, whose rows start on a round, and the same words in an image.
struct RelayCopy {
  bool is_store = false;  ///< Into the image.
  plan::Stream buffer;
  plan::Stream image;                 ///< From the start of the block that has the first word.
  ir::Expr lead;                      ///< The words before that one.
  std::optional<std::int64_t> shift;  ///< `lead` modulo the clusters, if that never changes.
  ir::Expr width;
  ir::Expr rows;  ///< Absent if there is only one; then so are the next two.
  ir::Expr buffer_pitch;
  ir::Expr image_pitch;
  bool spares_rest = false;  ///< A store leaves the words around the rectangle as they are.
};

/// Takes registers that the loop's reductions do not have. Nothing if the machine has too few of them, or of
/// anything else that the kernel needs.
std::optional<plan::KernelCall> make_relay(const RelayCopy& copy, plan::StripLoop& loop,
                                           const plan::Region& region, xform::Context& context);

}  // namespace sf95c::reuse
