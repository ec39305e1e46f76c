#pragma once

#include "stream_xform/lower/kernel/swizzle.h"
#include "stream_xform/lower/rings/rings.h"

namespace sf95c::xform::stencil {

/// Adds the kernel calls of phases to a ring loop.
class PhaseKernels {
 public:
  PhaseKernels(const RingSchedule& schedule, RingLoop& result, CallBuilder& calls, Context& context,
               Effort effort)
      : schedule_(schedule),
        result_(result),
        calls_(calls),
        context_(context),
        machine_(context.machine),
        effort_(effort) {}

  /// One call, or several if the body needs more than a kernel has. They take so many words of each stream's
  /// ring, from the slice at its entry of `starts`.
  [[nodiscard]] Refusal add(const Phase& phase, const LoopBody& body, const std::vector<ir::Expr>& starts,
                            const ir::Expr& words);

 private:
  ir::Expr block_of(const RingStream& stream) const;
  KernelDraft best_unrolled(const std::function<KernelDraft(int copies)>& draft_of);
  double interval_of(const KernelDraft& draft);
  std::string name_of(const Phase& phase, StreamKey key) const;

  const RingSchedule& schedule_;
  RingLoop& result_;
  CallBuilder& calls_;
  Context& context_;
  const Machine& machine_;
  Effort effort_;
  Swizzles swizzles_;
};

}  // namespace sf95c::xform::stencil
