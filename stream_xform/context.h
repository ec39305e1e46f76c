#pragma once

#include <map>
#include <memory>

#include "backend/plan/plan.h"
#include "backend/time_model/model.h"
#include "core/ir/liveness.h"
#include "core/machine/machine.h"
#include "dc_matrix/array_liveness.h"
#include "stream_xform/assumptions.h"
#include "stream_xform/directives.h"
#include "stream_xform/kernel_cache.h"
#include "stream_xform/passes.h"
#include "strip_mining/sizes.h"

namespace sf95c::xform {

/// What the mapping of every region shares.
struct Context {
  ir::Program& program;  ///< Gains scalars; its statements do not change.
  const ir::Liveness& liveness;
  const Machine& machine;
  plan::Model& model;
  bool strict_fp = false;
  Passes passes;
  ir::Diagnostics& remarks;
  std::shared_ptr<KernelCache> kernels = std::make_shared<KernelCache>();

  strips::Wishes wishes;  ///< For the strips of the present region.
  Assumptions assumptions;

  DirectiveOutcomes directives;

  dc::ArrayLiveness array_liveness{program};

  std::optional<std::map<int, std::string>>
      schedule_texts;  ///< For --emit plan, by the `id` of a strip loop.
  bool has_warned_of_word_size = false;
  int loop_count = 0;  ///< Gives each strip loop its `id`.
};

}  // namespace sf95c::xform
