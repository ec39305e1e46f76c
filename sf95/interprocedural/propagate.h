#pragma once

#include "core/ir/program.h"

namespace sf95c::sf95 {

/// What may become of a call. One that is not inlined may get a copy of its procedure for its constant
/// arguments.
struct Calls {
  bool inlines = false;
  bool clones = false;
  bool guards = false;  ///< Against arguments that overlap: see overlap_guard.h. Once is enough.
};

/// Carries constants, copies and formulas of integers forward through each procedure, so that the passes see
/// the extents of allocatable, assumed-shape and adjustable arrays in the same terms as the loops' bounds.
/// Drops the branches that cannot be taken, the scalars that nothing reads and the procedures that nothing
/// calls.
///
/// It deals with calls on its way, from the main program down.
void propagate(ir::Program& program, Calls calls, ir::Diagnostics& remarks);

}  // namespace sf95c::sf95
