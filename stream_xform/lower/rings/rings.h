#pragma once

// The strip loop of a time tile, for any geometry.

#include "stream_xform/lower/rings/geometry.h"
#include "stream_xform/lower/strips/kernel_call.h"

namespace sf95c::xform::stencil {

/// A time loop with its schedule.
struct RingSchedule {
  Stencil stencil;
  CallPosition position;
  std::vector<Phase> phases;
  Skew skew;
};

struct RingLoop {
  /// Its buffers have no size yet, and its setup does not set the scalars below.
  plan::StripLoop loop;
  Geometry geometry;
  ir::Expr copy_bytes = ir::wide(0);  ///< Of the fields' copies, which follow the logs in the loop's memory.

  // The buffers are the rings, then the slots, and then those that pass values between the kernels of a
  // phase.
  std::map<int, int> ring_of;              ///< By field.
  std::map<ir::VariableId, int> slots_of;  ///< By log.

  std::int64_t row_unit = 0;  ///< Rows are padded to a multiple of so many words.

  struct Calls {
    int first_step = 0;
    int end_step = 0;
    int wraps = 0;  ///< The places in a ring at which one of its streams wraps round, and a call must end.
  };
  std::vector<Calls> calls;  ///< By phase, in all steps but the last. A sample has none here.

  std::vector<ir::Expr> conditions;

  int rings() const { return static_cast<int>(ring_of.size()); }

  int logs() const { return static_cast<int>(slots_of.size()); }

  int add_buffer(std::string name) {
    loop.buffers.push_back(
        {.name = std::move(name), .depth = 1, .level = static_cast<int>(loop.axes.size())});
    return static_cast<int>(loop.buffers.size()) - 1;
  }
};

/// Its axes are the passes, and the strips of all columns in a row. A strip's instructions load the next
/// strip, store the one before, and take its own through each step of the pass. It is refused if the kernels
/// do not fit the machine.
Result<RingLoop> build_ring_loop(const RingSchedule& schedule, dc::Matrix& matrix, Context& context,
                                 Effort effort);

}  // namespace sf95c::xform::stencil
