#pragma once

// From drafts of kernels to the calls of a strip loop.

#include "stream_xform/context.h"
#include "stream_xform/lower/kernel/kernel_writer.h"
#include "stream_xform/lower/kernel/work_list.h"

namespace sf95c::xform {

/// A sketch has the words and loops that the scheduler's bounds promise, and no operations. It serves the
/// time model.
enum class Effort { sketch, schedule };

/// Hands out microcontroller registers in turn from `first_register`, so that neighbouring loops keep theirs.
class CallBuilder {
 public:
  /// Gives the loop an accumulator for each reduction, and then one for each `scaled_home`.
  CallBuilder(plan::StripLoop& loop, const std::vector<Reduction>& reductions, Context& context,
              int first_register, Effort effort);

  /// The caller adds the streams. It changes nothing if the kernel does not fit the machine.
  Result<plan::KernelCall> call_of(KernelDraft draft);

  /// Of its innermost loop; infinite if it does not fit.
  double interval_of(const KernelDraft& draft);

  int registers_used() const { return static_cast<int>(loop_.accumulators.size()) + arguments_; }

 private:
  int register_at(int offset) const {
    return (first_register_ + offset) % machine_.microcontroller.registers;
  }
  std::vector<int> choose_registers(const KernelDraft& draft) const;

  plan::StripLoop& loop_;
  ir::Program& program_;
  const Machine& machine_;
  KernelCache& kernels_;
  int first_register_;
  Effort effort_;
  int arguments_ = 0;
};

/// Cuts the work into the longest stretches that `place` finds no obstacle to. Gives the key of the machine
/// that has forced the first cut, which is empty if none has.
Result<std::string> split_into_kernels(
    WorkList& work, const Machine& machine, bool may_pack,
    const std::function<std::optional<Obstacle>(int begin, int end)>& place);

/// Such as "gemm_41", and "gemm_41_2" for the second kernel of that line.
void name_kernels(plan::Region& region, const ir::Program& program);

}  // namespace sf95c::xform
