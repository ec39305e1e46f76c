#pragma once

#include <utility>

#include "backend/plan/shared_answers.h"
#include "core/isa/microcode.h"
#include "core/machine/machine.h"
#include "dc_matrix/obstacle.h"

namespace sf95c::xform {

/// Schedules each kernel once, however many trials, versions and compilations have it. Their machines may
/// differ only in what the scheduler does not read.
class KernelCache {
 public:
  /// The obstacle names what the machine has too little of.
  dc::Result<isa::Microcode> of(const isa::KernelGraph& graph, int free_scratchpad, const Machine& machine);

 private:
  using Question = std::pair<isa::KernelGraph, int>;
  struct Hash {
    std::size_t operator()(const Question& question) const;
  };

  static constexpr std::size_t most_values = 1 << 17;  ///< Their kernels take some tens of megabytes.
  plan::SharedAnswers<Question, dc::Result<isa::Microcode>, Hash> known_{most_values};
};

}  // namespace sf95c::xform
