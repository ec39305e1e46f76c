#pragma once

#include "stream_xform/lower/rings/geometry.h"

namespace sf95c::xform::stencil {

/// What the sizes of a time tile are chosen by. Its loop's buffers have no size yet, and its setup does not
/// set the scalars of the geometry.
struct RingLayout {
  Rings rings;
  Geometry geometry;
  ir::Expr copy_bytes = ir::wide(0);  ///< Of the fields' copies, which follow the logs in the loop's memory.
  // The buffers are the rings, then the slots, and then those that pass values between the kernels of a part.
  std::map<int, int> buffer_of;            ///< By field.
  std::map<ir::VariableId, int> slots_of;  ///< By log.
  std::int64_t row_unit = 0;               ///< Rows are padded to a multiple of so many words.

  struct Calls {
    int first_step = 0;
    int end_step = 0;
    int wraps = 0;  ///< The places in a ring at which one of its streams wraps round, and a call must end.
  };
  std::vector<Calls> calls;  ///< By part, in all steps but the last. A sample has none here.

  int count() const { return static_cast<int>(buffer_of.size()); }
  int logs() const { return static_cast<int>(slots_of.size()); }
};

}  // namespace sf95c::xform::stencil
